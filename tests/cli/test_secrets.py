"""A key in a command, an address or the environment reaches no file and no message."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import phrasebook
from goodlearner.config.corpora import CorpusLibrary
from goodlearner.core.download import fetch
from goodlearner.core.errors import UserError
from goodlearner.core.secrets import sealed, unsealed
from making import invoked, run, write

KEY = "Zq81xPw0LmN3"
GIVEN = ["--languages", "en", "de", "--source", "test.en"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    for language in ("en", "de"):
        write(tmp_path / f"test.{language}", phrasebook.sentences(40, language))
    return tmp_path


def assert_no_leak(folder, output):
    written = (
        path for home in ("results", ".snakemake") for path in (folder / home).rglob("*") if path.is_file()
    )
    assert [path for path in written if KEY.encode() in path.read_bytes() + bytes(path)] == []
    assert KEY not in output


@pytest.fixture
def mirror():
    """It serves one page whatever is asked for, and keeps the paths."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.paths.append(self.path)
            self.send_error(403)

        def log_message(self, *arguments):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.paths, server.address = [], f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()


def test_a_command_and_an_address_on_the_command_line(folder, mirror, monkeypatch):
    monkeypatch.setenv("SERVICE", f"{KEY}-2")
    write(folder / "client.sh", ['echo "401 for $SERVICE and $MINE" >&2; exit 1'])
    corpus = "corpora={mine: {languages: [en, de], train: [test.en, test.de], shares: {test: 0.3}}}"
    entries = [
        f'systems=["cmd:MINE={KEY} sh client.sh"]',
        f"downloads={{multi30k: '{mirror.address}/m?t={KEY}'}}",
    ]
    arguments = ["probes", "--config", "preset=smoke", "probes={corpus: mine}", corpus, *entries]
    output = run(folder, *arguments, succeeds=False)
    assert "cmd:sh: it ended with status 1" in output and "401 for $SERVICE" in output
    assert "Command:" in next(folder.glob(".snakemake/log/*.log")).read_text()
    assert_no_leak(folder, output)


@pytest.mark.parametrize("place", ["/m?token={}", "/t/{}/m", "/m/?{}"])
def test_a_mirror_gets_its_key_and_the_error_does_not(place, mirror, tmp_path, monkeypatch):
    monkeypatch.setenv("GOODLEARNER_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: None)
    library = CorpusLibrary({}, sealed({"multi30k": mirror.address + place.format(KEY)}))
    file = library.file("download:" + next(name for name in library.downloads if name.startswith("multi30k")))
    with pytest.raises(UserError, match="403") as caught:
        fetch(file)
    assert KEY in mirror.paths[0] and mirror.paths[0].partition("?")[0].endswith(".gz")
    assert KEY not in str(caught.value) + str(vars(file))


def test_an_ordinary_address_stays_and_a_sealed_one_must_be_given_again(monkeypatch):
    ordinary = "https://mirror.example.org/wmt17/newstest2019/opus-100-corpus-de-en-v1.0.tar.gz"
    assert sealed(ordinary) == ordinary
    hidden = sealed(f"{ordinary}?key={KEY}")
    assert sealed(hidden) == hidden and unsealed(hidden, "downloads") == f"{ordinary}?key={KEY}"
    monkeypatch.delenv(hidden.partition("$")[2])
    with pytest.raises(UserError, match="again under `downloads`"):
        unsealed(hidden, "downloads")


@pytest.mark.parametrize(
    "system", [f"curl -H 'Key: {KEY}' x", f"KEY={KEY} client", f"client {300 * 'a'} {KEY}"]
)
def test_a_command_without_its_prefix_is_not_repeated(system, folder):
    status, output = invoked(folder, "probe", system, *GIVEN)
    assert status == 1 and "cmd:" in output and KEY not in output


@pytest.mark.parametrize(
    "line",
    [
        f"systems: ['{KEY} client']",
        f"systems: {{a: 'KEY={KEY} client'}}",
        f"systems: {{a: ['client {KEY}']}}",
        f"systems: [cmd:client {KEY} -H Accept: text]",
        f"systems: ['cmd:client {KEY}",
        f"sweep: {{systems.a: ['client {KEY}']}}",
        f"downloads: {{multi30k: ['{KEY}']}}",
    ],
)
def test_a_mistake_in_the_config_is_not_quoted(line, folder):
    write(folder / "config.yaml", [line])
    status, output = invoked(folder, "plan", "probes")
    assert status == 1 and KEY not in output


def test_a_key_that_comes_back_as_a_translation_is_hidden(folder, monkeypatch):
    monkeypatch.setenv("SERVICE", KEY)
    _, output = invoked(
        folder, "probe", 'cmd:sed "s/.*/Denied for $SERVICE/"', *GIVEN, "--system-version", "1"
    )
    assert "Denied for $" in (folder / "results/probe/probes.html").read_text()
    assert_no_leak(folder, output)
