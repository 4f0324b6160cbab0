// Adds a bearer token for the conformance suite, which has no option for one. Host and Origin pass as sent.
import http from "node:http";

const { hostname, port } = new URL(process.env.URL);
const proxy = http.createServer((request, response) => {
  const headers = { ...request.headers, authorization: `Bearer ${process.env.TOKEN}` };
  const onward = http.request({ hostname, port, method: request.method, path: request.url, headers }, (reply) => {
    reply.pipe(response.writeHead(reply.statusCode, reply.headers));
  });
  request.pipe(onward).on("error", () => response.destroy());
});
proxy.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${proxy.address().port}`));
