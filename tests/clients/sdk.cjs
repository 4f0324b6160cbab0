// A session of the TypeScript SDK's client, which checks each reply against its schemas. Prints what it got.
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");

async function session() {
  const client = new Client({ name: "typescript", version: "1" });
  const errors = [];
  client.onerror = (error) => errors.push(String(error));
  const requestInit = { headers: { Authorization: `Bearer ${process.env.TOKEN}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(process.env.URL), { requestInit }));

  const got = { server: client.getServerVersion(), instructions: client.getInstructions(), calls: [] };
  await client.ping();
  got.tools = (await client.listTools()).tools.map((tool) => tool.name);
  for (const call of JSON.parse(process.argv[2])) got.calls.push(await client.callTool(call));
  got.templates = (await client.listResourceTemplates()).resourceTemplates;
  got.resources = {};
  for (const { uri } of (await client.listResources()).resources) {
    got.resources[uri] = (await client.readResource({ uri })).contents[0].text;
  }
  got.prompts = {};
  for (const { name } of (await client.listPrompts()).prompts) {
    got.prompts[name] = (await client.getPrompt({ name })).messages[0].content.text;
  }
  console.log(JSON.stringify({ ...got, errors }));
  await client.close();
}

session().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
