"""A mock chat endpoint on loopback, and functions that run `pipeline-doctor` in this process."""

import json
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from typer.testing import CliRunner

from pipeline_doctor.baseline.player import Player
from pipeline_doctor.baseline.records import EpisodeSlot
from pipeline_doctor.baseline.results import Results
from pipeline_doctor.baseline.settings import Model, Settings
from pipeline_doctor.cli.main import app

TASK_ID = "dtype_cast_failure"


def invoke_cli(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False, env={"COLUMNS": "200"})


def read_episodes(path, run_id=1):
    with Results(path) as results:
        return [(outcome, results.transcript(outcome.id)) for outcome in results.episodes(run_id)]


def count_tokens(value):
    return len(json.dumps(value)) // 3


def build_reply(content=None, tool_calls=(), finish_reason="stop", **provider_fields):
    message = {"role": "assistant", "content": content, "tool_calls": list(tool_calls) or None, **provider_fields}
    usage = {"completion_tokens": 7}  # `ChatServer` adds `prompt_tokens`.
    return 200, {"choices": [{"message": message, "finish_reason": finish_reason}], "usage": usage}


def run_episode(chat, *script, feedback=None, **options):
    chat.script = list(script)
    with closing(Player(Settings(Model("m", chat.url, **options), feedback))) as player:
        return player.play(EpisodeSlot(TASK_ID, 0, 0))


def build_raw_tool_call(name, arguments, call_id=None):
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def build_tool_reply(*actions):
    tool_calls = []
    for action in actions:
        arguments = {name: value for name, value in action.items() if name != "action_type"}
        tool_calls.append(build_raw_tool_call(action["action_type"], json.dumps(arguments)))
    return build_reply(tool_calls=tool_calls)


def build_error_reply(status, message, code=None):
    return status, {"error": {"message": message, "code": code}}


def find_history_error(messages):
    """Return the reason that a real endpoint would reject `messages`, or None. Raise if arguments are invalid JSON."""
    pending_call_ids = []
    for message in messages:
        if message["role"] == "tool":
            if not pending_call_ids or pending_call_ids.pop(0) != message["tool_call_id"]:
                return "a tool result without a tool call"
        elif pending_call_ids:
            break
        for call in message.get("tool_calls", ()):
            json.loads(call["function"]["arguments"])
            pending_call_ids.append(call["id"])
    return "a tool call without a result" if pending_call_ids else None


class ChatServer(ThreadingHTTPServer):
    """`script` holds replies, or functions from a request to one. The last is repeated."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _ChatRequestHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = []
        self.requests = []
        self.request_headers = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, *_):
        """Ignore connections that a killed client dropped."""

    def get_response(self, request):
        self.requests.append(request)
        if error := find_history_error(request.get("messages", ())):
            return build_error_reply(400, error)
        reply = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        status, body = reply(request) if callable(reply) else reply
        if "choices" in body and "usage" in body:
            body = body | {"usage": {"prompt_tokens": count_tokens(request["messages"])} | body["usage"]}
        return status, body


class _ChatRequestHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.request_headers.append((self.path, self.headers["Authorization"]))
        status, body = self.server.get_response(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
