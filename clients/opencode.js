// Written by `hub install`, which replaces it. It runs the hooks in ../memory-hub.json with Claude Code's payloads.
import { spawn } from "node:child_process"
import { readFileSync } from "node:fs"

const server = async ({ client, directory }) => {
  const { hooks } = JSON.parse(readFileSync(new URL("../memory-hub.json", import.meta.url), "utf8"))
  const parents = new Map()
  const briefed = new Set()
  const replies = new Map()

  // A hook that fails or hangs has no opinion.
  const run = (handler, payload) =>
    new Promise((resolve) => {
      const child = spawn(handler.command, { shell: true, stdio: ["pipe", "pipe", "ignore"], windowsHide: true })
      const timer = setTimeout(() => (child.kill(), resolve("")), (handler.timeout ?? 10) * 1000)
      const end = (text) => (clearTimeout(timer), resolve(text))
      const chunks = []
      child.stdout.on("data", (chunk) => chunks.push(chunk))
      child.on("error", () => end(""))
      child.on("close", () => end(Buffer.concat(chunks).toString()))
      child.stdin.on("error", () => {})
      child.stdin.end(JSON.stringify(payload))
    })
      .then((text) => JSON.parse(text).hookSpecificOutput ?? {})
      .catch(() => ({}))

  const parentOf = async (id) => {
    if (!parents.has(id)) parents.set(id, (await client.session.get({ path: { id } }).catch(() => {}))?.data?.parentID)
    return parents.get(id)
  }

  const fire = async (name, id, fields = {}) => {
    const handler = hooks[name]?.find(({ matcher }) => !matcher || new RegExp(matcher).test(fields.tool_name))
    if (!handler) return {}
    const parent = await parentOf(id)
    // A subagent's prompt is a model's words, and must not pass for the user's.
    if (parent && !fields.tool_name) return {}
    const whose = parent ? { session_id: parent, agent_id: id } : { session_id: id }
    return run(handler, { hook_event_name: name, cwd: directory, ...whose, ...fields })
  }

  const call = ({ tool, callID }, args) => ({ tool_name: tool, tool_use_id: callID, tool_input: args })

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      if (!typed.length) return
      const answers = briefed.has(sessionID) ? [] : [await fire("SessionStart", sessionID)]
      briefed.add(sessionID)
      const prompt = typed.map((part) => part.text).join("\n")
      answers.push(await fire("UserPromptSubmit", sessionID, { prompt, prompt_id: message.id }))
      const text = answers.flatMap((answer) => answer.additionalContext ?? []).join("\n")
      const id = `${parts.at(-1).id}h`
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },
    "tool.execute.before": async (input, { args }) => {
      const answer = await fire("PreToolUse", input.sessionID, call(input, args))
      if (answer.permissionDecision === "deny") throw new Error(answer.permissionDecisionReason)
    },
    "tool.execute.after": async (input, result) => {
      const response = input.tool === "bash" ? { output: result?.output, exit_code: result?.metadata?.exit } : {}
      const answer = await fire("PostToolUse", input.sessionID, { ...call(input, input.args), tool_response: response })
      if (answer.additionalContext && typeof result?.output === "string") {
        result.output += `\n\n${answer.additionalContext}`
      }
    },
    "experimental.text.complete": async ({ sessionID, messageID }, { text }) => {
      replies.set(sessionID, { last_assistant_message: text, prompt_id: messageID })
    },
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID
      if (type === "session.compacted") await fire("preCompact", id)
      if (type === "session.idle" && replies.has(id)) {
        const reply = replies.get(id)
        replies.delete(id)
        await fire("Stop", id, reply)
      }
    },
  }
}

export default { id: "memory-hub", server }
