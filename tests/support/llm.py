"""A loopback server that answers as the LLM providers' docs say."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


def enveloped(path, text):
    message = {"role": "assistant", "content": text}
    return {
        "/v1/messages": {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": text}],
            "stop_reason": "end_turn",
        },
        "/api/chat": {"message": message, "done": True},
        "/v1/chat/completions": {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]},
    }[path]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append((self.path, self.headers, body))
        answer = server.answers.pop(0) if server.answers else []
        if answer == "stall":
            server.released.wait(60)
            return
        status = answer if isinstance(answer, int) else 200
        text = (
            f"```json\n{json.dumps({'memories': answer})}\n```" if isinstance(answer, list) else str(answer)
        )
        data = answer if isinstance(answer, bytes) else json.dumps(enveloped(self.path, text)).encode()
        self.send_response(status)
        self.send_header("Retry-After", "600")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answers, server.released = [], [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.released.set()
        server.shutdown()


def turn_on(hub, provider, name="ollama", more="", idle=0):
    url = provider.url + "/v1" * (name == "openai")
    hub.configure(f'[distil]\nllm = "{name}"\nmodel = "small"\nurl = "{url}"\nidle_minutes = {idle}\n{more}')
