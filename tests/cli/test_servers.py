"""`openai:MODEL@URL`, against a server of our own on the loopback address."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import phrasebook
from goodlearner.core.secrets import sealed, unsealed
from making import invoked, write

KEY = "sk-4f9a7c1e2b77"


class Chat(BaseHTTPRequestHandler):
    """It is busy at first, refuses a temperature, and breaks each reply into two lines."""

    def do_POST(self):
        body, server = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.server
        with server.lock:
            server.requests.append((dict(self.headers), body))
            is_early = len(server.requests) <= server.gate.parties
        if self.headers["Authorization"] != f"Bearer {KEY}":
            return self.reply(401, {"error": {"message": f"{self.headers['Authorization']} is wrong"}})
        if is_early:
            server.gate.wait(20)  # which only requests at the same time can pass
            return self.reply(429, {"error": {"message": "busy"}})
        if "temperature" in body:
            return self.reply(400, {"error": {"message": "temperature is not supported"}})
        text = phrasebook.translated(body["messages"][0]["content"].rpartition("\n")[2])
        return self.reply(
            200, {"choices": [{"finish_reason": "stop", "message": {"content": text.replace(" ", "\n", 1)}}]}
        )

    def reply(self, status, content):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Chat) as server:
        server.requests, server.lock, server.gate = [], threading.Lock(), threading.Barrier(3)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def probe(tmp_path, server):
    for language in ("en", "de"):
        write(tmp_path / f"test.{language}", phrasebook.sentences(48, language))
    system = f"openai:my/model@http://127.0.0.1:{server.server_port}/v1"
    given = "--languages", "en", "de", "--source", "test.en", "--reference", "test.de", "--only", "length"
    return lambda: invoked(tmp_path, "probe", system, *given, "--concurrency", 3, "--fail-on-finding")


def test_a_busy_server_with_replies_of_two_lines_is_probed(probe, server, monkeypatch, tmp_path):
    monkeypatch.setenv("GOODLEARNER_API_KEY", KEY)
    status, said = probe()
    assert status == 0 and "chrF is 100.0" in said and "openai:my/model\n" in said
    assert server.requests[0][1]["temperature"] == 0 and server.requests[0][1]["model"] == "my/model"
    assert "English text into German" in server.requests[0][1]["messages"][0]["content"]
    written = "".join(path.read_text() for path in (tmp_path / "results").rglob("*.*"))
    assert KEY not in written and "127.0.0.1" not in written


def test_a_wrong_key_is_not_shown_and_openais_own_is_not_sent(probe, server, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.delenv("GOODLEARNER_API_KEY", raising=False)
    status, said = probe()
    assert status == 1 and "answered 401" in said and "Set GOODLEARNER_API_KEY" in said
    monkeypatch.setenv("GOODLEARNER_API_KEY", "sk-0a1b2c3d4e5f")
    assert "0a1b2c" not in probe()[1] and KEY not in str(server.requests)


def test_a_config_never_holds_a_servers_address():
    name, _, address = sealed(f"openai:model@https://host.example/{KEY}/v1").partition("@")
    assert name == "openai:model" and KEY not in address and KEY in unsealed(address, "systems")
