"""The wire formats of Anthropic, OpenAI and Google, as far as a scripted session needs them.

Each reads a request (`tools` offered, `results` so far) and makes the events of one streamed reply.
"""

import json


def _text(content):
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text", "") for block in content)


class Anthropic:
    path = "/v1/messages"

    def hub_tool(self, name):
        return f"mcp__hub__{name}"

    def shell(self, command):
        return "Bash", {"command": command}

    def read(self, path):
        return "Read", {"file_path": path}

    def write(self, path, line):
        return "Write", {"file_path": path, "content": line}

    def tools(self, request):
        return [tool["name"] for tool in request.get("tools", [])]

    def results(self, request):
        contents = [one["content"] for one in request["messages"] if isinstance(one["content"], list)]
        blocks = [block for content in contents for block in content]
        return [_text(block.get("content", "")) for block in blocks if block["type"] == "tool_result"]

    def say(self, id, text):
        return self._events(
            id, {"type": "text", "text": ""}, {"type": "text_delta", "text": text}, "end_turn"
        )

    def call(self, id, tool, arguments):
        block = {"type": "tool_use", "id": f"toolu_{id}", "name": tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
        return self._events(id, block, delta, "tool_use")

    def _events(self, id, block, delta, reason):
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{id}", "type": "message", "role": "assistant", "model": "mock", "content": []}
        return [
            {"type": "message_start", "message": {**message, "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
            {"type": "message_stop"},
        ]


class OpenAI:
    """A tool in a namespace is written `namespace.name` here."""

    path = "/v1/responses"

    def hub_tool(self, name):
        return f"mcp__hub.{name}"

    def shell(self, command):
        return "exec_command", {"cmd": command, "login": False}

    def read(self, path):
        return self.shell(f"cat {path}")

    def write(self, path, line):
        return "apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch"

    def tools(self, request):
        names = []
        for tool in request.get("tools", []):
            inner = [f"{tool['name']}.{one['name']}" for one in tool.get("tools", [])]
            names += inner or [tool.get("name", tool["type"])]
        return names

    def results(self, request):
        return [
            _text(one["output"]) for one in request["input"] if one.get("type", "").endswith("_call_output")
        ]

    def say(self, id, text):
        content = [{"type": "output_text", "text": text}]
        return self._events(
            id, {"type": "message", "id": f"msg_{id}", "role": "assistant", "content": content}
        )

    def call(self, id, tool, arguments):
        namespace, _, name = tool.rpartition(".")
        item = {"type": "function_call", "call_id": f"call_{id}", "name": name}
        if isinstance(arguments, str):
            return self._events(id, {**item, "type": "custom_tool_call", "input": arguments})
        where = {"namespace": namespace} if namespace else {}
        return self._events(id, {**item, **where, "arguments": json.dumps(arguments)})

    def _events(self, id, item):
        response = {"id": f"resp_{id}"}
        usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
        return [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {**response, "usage": usage}},
        ]


class Google:
    path = ":streamGenerateContent"

    def hub_tool(self, name):
        return f"mcp_hub_{name}"

    def shell(self, command):
        return "run_shell_command", {"command": command}

    def read(self, path):
        return "read_file", {"file_path": path}

    def write(self, path, line):
        return "write_file", {"file_path": path, "content": line}

    def tools(self, request):
        groups = request.get("tools", [])
        return [tool["name"] for group in groups for tool in group.get("functionDeclarations", [])]

    def results(self, request):
        parts = [part for content in request["contents"] for part in content["parts"]]
        replies = [part["functionResponse"]["response"] for part in parts if "functionResponse" in part]
        return ["\n".join(map(str, reply.values())) for reply in replies]

    def say(self, id, text):
        return self._events({"text": text})

    def call(self, id, tool, arguments):
        return self._events({"functionCall": {"name": tool, "args": arguments}})

    def _events(self, part):
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
        return [{"candidates": [candidate], "usageMetadata": usage}]


class Chat:
    """OpenAI's older format, which other vendors' clients speak. Each names the tools in its own way."""

    path = "/chat/completions"

    def __init__(self, prefix, shell, read, write):
        self.prefix, self.shell, self.read, self.write = prefix, shell, read, write

    def hub_tool(self, name):
        return self.prefix + name

    def tools(self, request):
        return [tool.get("function", tool.get("custom"))["name"] for tool in request.get("tools", [])]

    def results(self, request):
        return [_text(one["content"]) for one in request["messages"] if one["role"] == "tool"]

    def say(self, id, text):
        return self._events(id, {"content": text}, "stop")

    def call(self, id, tool, arguments):
        function = {"name": tool, "arguments": json.dumps(arguments)}
        call = {"index": 0, "id": f"call_{id}", "type": "function", "function": function}
        return self._events(id, {"tool_calls": [call]}, "tool_calls")

    def _events(self, id, delta, reason):
        chunk = {"id": id, "object": "chat.completion.chunk", "created": 1, "model": "mock"}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        return [
            {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
            {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage},
        ]
