"""The manifest's downloads, as small archives of the same layout on a loopback server."""

import base64
import bz2
import gzip
import hashlib
import io
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import polib
import pytest
from mwparserfromhell.parser import ParserError
from sacrebleu.dataset import DATASETS

from goodlearner.config.corpora import CorpusLibrary, manifest
from goodlearner.core import download
from goodlearner.core.errors import UserError
from goodlearner.core.storage import as_plain_file, location
from goodlearner.data.read import wikipedia
from goodlearner.data.read.aligned import sentences
from goodlearner.data.read.sentences import sentences_in
from making import make, pairs_in

LOGIN = "Basic " + base64.b64encode(b"ada:secret").decode()
PAGE = b"<!DOCTYPE html>\n<html><body>Service unavailable</body></html>"
CZENG = """news-b1-d1-f0-s1\t1\t1\t1\tPrvní věta.\tFirst sentence.

subtitles-b1-d2-f0-s1\t1\t1\t1\tAhoj.\tHi.
news-commentary-b2-d1-f0-s1\t1\t1\t1\tDruhá věta.\tSecond sentence.
"""
WIKIPEDIA = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/"><siteinfo><dbname>euwiki</dbname>
</siteinfo><page><title>Bilbo</title><ns>0</ns><id>1</id><revision><id>1</id><text>{{infotaula|a=b}}
'''Bilbo''' [[Bizkaia|Bizkaiko]] hiria da.&lt;ref&gt;Oharra&lt;/ref&gt; Handia da.
== Historia ==
[[Fitxategi:a.jpg|thumb|Irudia]]</text></revision></page>
<page><title>Eztabaida:Bilbo</title><ns>1</ns><id>2</id><revision><id>2</id><text>Ez.</text></revision></page>
</mediawiki>"""


def tarred(members):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for name, text in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text.encode())
            archive.addfile(entry, io.BytesIO(text.encode()))
    return content.getvalue()


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


class Host(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        answers = self.server.answers[self.path]
        status, body, promised = answers.pop(0) if len(answers) > 1 else answers[0]
        if "czeng" in self.path and self.headers["Authorization"] != LOGIN:
            status, body, promised = 401, PAGE, len(PAGE)
        if self.headers["User-Agent"].startswith("python"):  # as Wikimedia does
            status, body, promised = 403, PAGE, len(PAGE)
        self.send_response(status)
        self.send_header("Content-Length", str(promised))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def host(tmp_path, monkeypatch):
    """A library in which no download has a real address, and `serve` to give it a loopback one."""
    variables = {"GOODLEARNER_CACHE": str(tmp_path / "cache"), "NETRC": str(tmp_path / "netrc")}
    for name, value in (
        variables | {"CZENG_USER": "ada", "CZENG_PASSWORD": "secret", "no_proxy": "*"}
    ).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: None)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Host)
    server.answers, server.requests, server.library = {}, 0, CorpusLibrary({}, {})
    entries, real = server.library.downloads, dict(server.library.downloads)
    for name, entry in real.items():
        path = f"/{name}/{(entry.url or 'x.whl').rpartition('/')[2]}"
        entries[name] = entry.model_copy(update={"url": f"http://127.0.0.1:{server.server_port}{path}"})

    def serve(name, body, answers=None):
        server.answers[entries[name].url.split(str(server.server_port))[1]] = answers or [
            (200, body, len(body))
        ]
        if real[name].checksum:
            algorithm = real[name].checksum.partition(":")[0]
            checksum = f"{algorithm}:{hashlib.new(algorithm, body).hexdigest()}"
            entries[name] = entries[name].model_copy(update={"checksum": checksum})
        if real[name].text_checksum:
            checksum = f"sha256:{hashlib.sha256(gzip.decompress(body)).hexdigest()}"
            entries[name] = entries[name].model_copy(update={"text_checksum": checksum})
        return server.library.file(f"download:{name}")

    server.serve = serve
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def serve_newstest(host):
    for year in range(13, 21):
        names = zip(DATASETS[f"wmt{year}"].langpairs["en-cs"], ["Year", "Rok"], strict=True)
        members = {
            name: f'<doc>\n<p>\n<seg id="1">{word}  {year} &amp;</seg>\n</p>\n' for name, word in names
        }
        host.serve(f"wmt{year}", tarred(members))


def test_newstest_entries_are_sacrebleus():
    for name in (f"wmt{year}" for year in range(13, 21)):
        assert manifest()["downloads"][name] == {
            "url": DATASETS[name].data[0],
            "checksum": f"md5:{DATASETS[name].md5[0]}",
        }


def test_czeng_and_its_news_part(host, tmp_path, capsys):
    host.serve("czeng20", gzip.compress(CZENG.encode()))
    serve_newstest(host)
    whole, news = map(host.library.corpus, ["czeng", "czeng-news"])
    assert [make(corpus, tmp_path)["train"]["kept"] for corpus in (whole, news)] == [3, 2]
    assert pairs_in(news, tmp_path) == [
        ("First sentence.", "První věta."),
        ("Second sentence.", "Druhá věta."),
    ]
    for corpus, split, years in [
        (whole, "valid", [13, 14, 15, 16]),
        (news, "holdout", [13, 14]),
        (news, "valid", [15, 16]),
        (news, "test", [17, 18, 19, 20]),
    ]:
        assert pairs_in(corpus, tmp_path, split) == [
            (f"Year {year} &amp;", f"Rok {year} &amp;") for year in years
        ]
    assert "'subtitles': 1" in capsys.readouterr().out
    assert host.requests == 9, "each file is fetched once"
    assert "secret" not in (tmp_path / news.folder / "stats.json").read_text()


def test_a_news_part_without_rows_stops(host, tmp_path):
    host.serve("czeng20", gzip.compress(CZENG.replace("news", "other").encode()))
    serve_newstest(host)
    with pytest.raises(UserError, match="id_pattern"):
        make(host.library.corpus("czeng-news"), tmp_path)


def test_news_commentary_has_czech_first(host, tmp_path):
    host.serve("news-commentary-cs", gzip.compress("Věta.\tSentence.\n\t\n\tAlone.\n".encode()))
    serve_newstest(host)
    make(corpus := host.library.corpus("news-commentary"), tmp_path)
    assert pairs_in(corpus, tmp_path) == [("Sentence.", "Věta.")]


def test_multi30k(host, tmp_path):
    for split in ("train", "valid", "test"):
        for language in ("en", "cs"):
            host.serve(f"multi30k-{split}-{language}", gzip.compress(f"{split} {language}\n".encode()))
    host.serve("multi30k-train-en", gzip.compress("".join(f"en {n}\n" for n in range(200)).encode()))
    host.serve("multi30k-train-cs", gzip.compress("".join(f"cs {n}\n" for n in range(200)).encode()))
    assert make(corpus := host.library.corpus("multi30k"), tmp_path)["train"]["read"] == 200
    assert pairs_in(corpus, tmp_path, "test") == [("test en", "test cs")]


def test_a_pinned_text_may_be_compressed_anew_but_not_changed(host):
    host.serve("multi30k-test-de", gzip.compress(b"Ein Hund.\n"))
    ((path, _),) = host.answers.items()
    file = host.library.file("download:multi30k-test-de")
    host.answers[path] = [(200, body := gzip.compress(b"Eine Katze.\n"), len(body))]
    with pytest.raises(UserError, match="does not hold the text"):
        download.fetch(file)
    host.answers[path] = [(200, body := gzip.compress(b"Ein Hund.\n", 1, mtime=5), len(body))]
    assert download.fetch(file).read_bytes() == body


@pytest.mark.parametrize(
    ("name", "pair"), [("de", "de-en"), ("zh", "en-zh"), ("br", "br-en"), ("te", "en-te"), ("eu", "en-eu")]
)
def test_opus_100(name, pair, host, tmp_path):
    folder = f"opus-100-corpus/v1.0/supervised/{pair}"
    splits = ("train", "dev", "test")
    host.serve(
        f"opus-{pair}",
        tarred(
            {f"{folder}/opus.{pair}-{s}.{side}": f"{s} {side}\n" for s in splits for side in (name, "en")}
        ),
    )
    make(corpus := host.library.corpus(f"opus-{name}"), tmp_path)
    assert pairs_in(corpus, tmp_path, "valid") == [tuple(f"dev {language}" for language in corpus.languages)]


def test_wikipedia_gives_the_sentences_of_articles(host):
    file = host.serve("wikipedia-eu", bz2.compress(WIKIPEDIA.encode()))
    assert list(sentences(file, "wikipedia")) == ["Bilbo Bizkaiko hiria da.", "Handia da."]


def test_a_basque_ordinal_ends_no_sentence():
    sentences = ["Eliza 1512. urtean eraiki zen.", "XIX. Mendea luzea da.", "Urtea 1999.", "Gero etorri zen."]
    assert [each.strip() for each in sentences_in(" ".join(sentences), "eu")] == sentences


def test_a_page_that_cannot_be_parsed_is_left_out(host, monkeypatch, capsys):
    def prose(text):
        if "Bilbo" in text:
            raise ParserError("broken")
        return text

    monkeypatch.setattr(wikipedia, "prose", prose)
    file = host.serve("wikipedia-eu", bz2.compress(WIKIPEDIA.replace("<ns>1", "<ns>0").encode()))
    assert list(sentences(file, "wikipedia")) == ["Ez."] and "1 page(s)" in capsys.readouterr().err


def test_nametag_is_fetched_from_its_new_address_under_its_old_name():
    file = CorpusLibrary({}, {}).file("download:nametag-english")
    assert "/server/api/core/bitstreams/handle/" in file.url and "/xmlui/" in file.identity


def test_iwslt_training_files_lose_their_tag_lines(host):
    file = host.serve("iwslt18-train-en", b"<url>http://x</url>\n<talkid>1</talkid>\n<3 you all.\n")
    assert list(sentences(file, "tagged")) == ["<3 you all."]


def test_iwslt14_is_read_as_sacrebleu_reads_it(host, tmp_path):
    train = {f"de-en/train.tags.de-en.{side}": f"<url>x</url>\n talk {side}\n" for side in ("en", "de")}
    host.serve("iwslt14", tarred(train))
    names = {year: DATASETS[f"iwslt17/tst{year}"].langpairs["en-de"] for year in (2014, 2015)}
    for side, archive in enumerate(["iwslt17-en-de", "iwslt17-de-en"]):
        xml = '<?xml version="1.0"?>\n<doc>\n<title>No</title>\n<seg id="1"> {} &amp; {} </seg>\n</doc>\n'
        host.serve(archive, tarred({pair[side]: xml.format(year, side) for year, pair in names.items()}))
    make(corpus := host.library.corpus("iwslt14"), tmp_path)
    assert pairs_in(corpus, tmp_path) == [("talk en", "talk de")]
    assert pairs_in(corpus, tmp_path, "valid") == [("2014 &amp; 0", "2014 &amp; 1")]
    assert pairs_in(corpus, tmp_path, "test") == [("2015 &amp; 0", "2015 &amp; 1")]


def test_a_model_is_taken_out_of_its_zip(host, tmp_path):
    host.serve("nametag-english", zipped({"a/model.ner": b"weights"}))
    download.fetch(file := host.library.file("download:nametag-english/a/model.ner"))
    assert as_plain_file(file, tmp_path).read_bytes() == b"weights"


def test_catalogues(host, tmp_path):
    entries = [
        {"msgid": "label_save", "msgstr": "Uložit", "comment": 'Default: "Save"'},
        {"msgid": "Guess", "msgstr": "Odhad", "flags": ["fuzzy"]},
        {"msgid": "Hello %(name)s", "msgstr": "Ahoj %(name)s"},
        {"msgid": "Untranslated", "msgstr": ""},
    ]
    source, compiled = polib.POFile(), polib.POFile()
    source.extend(polib.POEntry(**entry) for entry in entries)
    compiled.append(polib.POEntry(msgid="Open", msgstr="Otevřít"))
    members = {"cs/LC_MESSAGES/a.po": str(source), "cs/LC_MESSAGES/a.mo": source.to_binary()}
    members |= {"cs_CZ/LC_MESSAGES/b.mo": compiled.to_binary(), "csb/LC_MESSAGES/a.mo": source.to_binary()}
    host.serve("django", zipped(members))
    entry = host.library.corpora["django"]
    host.library.corpora["django"] = entry.model_copy(update={"shares": dict.fromkeys(entry.shares, 0)})
    make(corpus := host.library.corpus("django"), tmp_path)
    assert sorted(pairs_in(corpus, tmp_path)) == [("Open", "Otevřít"), ("Save", "Uložit")]


BODY = gzip.compress(bytes(range(256)) * 50)
FAULTS = {
    "connection cut": (200, BODY[:100], len(BODY)),
    "file cut on the server": (200, BODY[:100], 100),
    "error page": (200, PAGE, len(PAGE)),
    "error in plain text": (200, b"Try later", 9),
    "not found": (404, PAGE, len(PAGE)),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize(
    "name", ["czeng20", "wmt17", "opus-de-en", "multi30k-train-en", "news-commentary-cs"]
)
def test_a_bad_download_is_refused_and_leaves_nothing(name, fault, host):
    file = host.serve(name, BODY, [FAULTS[fault]])
    with pytest.raises(UserError, match=f"downloads: {{{name}: "):
        download.fetch(file)
    assert [path for path in location(file).parent.iterdir() if path.suffix != ".lock"] == []


def test_a_download_is_retried(host):
    file = host.serve("wmt17", BODY, [FAULTS["connection cut"], FAULTS["error page"], (200, BODY, len(BODY))])
    assert download.fetch(file).read_bytes() == BODY


def test_a_wrong_login_is_named_and_not_repeated(host, monkeypatch):
    monkeypatch.setenv("CZENG_PASSWORD", "guess")
    with pytest.raises(UserError, match="refused the login") as refusal:
        download.fetch(host.serve("czeng20", BODY))
    assert host.requests == 1 and "guess" not in str(refusal.value)


def test_the_login_may_come_from_netrc_and_is_asked_for_otherwise(host, monkeypatch, tmp_path):
    monkeypatch.delenv("CZENG_PASSWORD")
    file = host.serve("czeng20", BODY)
    with pytest.raises(UserError, match=r"CZENG_PASSWORD.*Register.*stand-ins"):
        download.fetch(file)
    assert host.requests == 0
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login ada password secret\n")
    assert download.fetch(file).read_bytes() == BODY


def test_a_mirror_or_a_local_copy_of_a_pinned_file_renames_nothing(host, tmp_path):
    pinned = host.serve("wmt17", BODY)
    copy = tmp_path / "copy.tgz"
    for replacement in (pinned.url, str(copy)):
        copy.write_bytes(BODY)
        host.library.replacements["wmt17"] = replacement
        file = host.library.file("download:wmt17")
        assert file == pinned
        assert download.fetch(file).read_bytes() == BODY
    copy.write_bytes(PAGE)
    with pytest.raises(UserError, match="not the expected file"):
        download.fetch(file)
