"""A hosted model's stand-in. It follows a script, and keeps every request for the test to read."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Call:
    """A step: call one of the hub's tools."""

    def __init__(self, tool, /, **arguments):
        self.tool, self.arguments = tool, arguments

    def addressed(self, provider):
        return provider.hub_tool(self.tool), self.arguments


class Shell:
    """A step: run a command with the client's own shell tool."""

    def __init__(self, command):
        self.command = command

    def addressed(self, provider):
        return provider.shell(self.command)


class Read:
    """A step: read a file, as that client's model does."""

    def __init__(self, path):
        self.path = str(path)

    def addressed(self, provider):
        return provider.read(self.path)


class Write(Read):
    """A step: make a file of one line with the client's own editor."""

    def addressed(self, provider):
        return provider.write(self.path, "Written")


class Session:
    """One prompt's script, and the requests that the client made for it, in order."""

    def __init__(self, provider, steps, answer):
        self.provider, self.steps, self.answer = provider, steps, answer
        self.requests = []
        self.output = ""

    @property
    def results(self):
        """The text that the model got back from each step."""
        return self.provider.results(self.requests[-1])

    def tools(self, number=0):
        return self.provider.tools(self.requests[number])

    def saw(self, text, number=-1):
        """Whether the text is anywhere in that request: prompt, tool results or added context."""
        return json.dumps(text)[1:-1] in json.dumps(self.requests[number])

    def reply(self, request):
        id = os.urandom(6).hex()
        offered = self.provider.tools(request)
        if not offered:  # A side request, such as for a title.
            return self.provider.say(id, "Untitled")
        self.requests.append(request)
        done = len(self.provider.results(request))
        if done >= len(self.steps):
            return self.provider.say(id, self.answer)
        tool, arguments = self.steps[done].addressed(self.provider)
        if tool not in offered:  # A real model could not call it either.
            return self.provider.say(id, f"I was not offered {tool}, only {offered}.")
        return self.provider.call(id, tool, arguments)


class Model(ThreadingHTTPServer):
    """Serves one session at a time, on a socket that already listens."""

    def __init__(self, listener):
        super().__init__(listener.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listener
        self.url = "http://{}:{}".format(*listener.getsockname())
        self.session = None
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        session = self.server.session
        if not (session and urlsplit(self.path).path.endswith(session.provider.path)):
            self.send_error(404)
            return
        events = session.reply(json.loads(body))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass
