"""Europarl, from small archives of its layout."""

import hashlib
import io
import tarfile

import pytest

from goodlearner.config import corpora
from goodlearner.core.errors import UserError
from making import make, pairs_in

FORMULA = ("The vote will take place tomorrow at noon.", "Le vote aura lieu demain à midi.")
MARKED = 'Fish <DiscourseConnective>and<Alignment to="1"/>\n  </DiscourseConnective> chips &amp; peas'
SITTINGS = {
    "01-19-001": [
        (
            MARKED,
            "Frites",
        ),
        FORMULA,
        FORMULA,
    ],
    "01-21-001": [("A test.", "Un test."), (FORMULA[0].replace(".", "!"), FORMULA[1]), ("Long" * 99, "Long")],
    "04-07-001": [("To validate.", "Valider.")],
    "03-11-001": [("Held out.", "Retenu.")],
}


def members(sittings, year="10"):
    return {
        f"xml-files/ep-{year}-{day}.xml": (
            '<?xml version="1.0" encoding="UTF-8"?><DOCUMENT><ParallelChunk/><Speaker>'
            + "".join(f"<ParallelChunk><en>{en}</en><fr>{fr}</fr></ParallelChunk>" for en, fr in pairs)
            + "</Speaker></DOCUMENT>"
        ).encode()
        for day, pairs in sittings.items()
    }


@pytest.fixture
def europarl(tmp_path, monkeypatch):
    manifest, text = corpora.manifest(), b"".join(each for _, each in sorted(members(SITTINGS).items()))
    manifest["downloads"]["europarl"]["text_checksum"] = f"sha256:{hashlib.sha256(text).hexdigest()}"
    monkeypatch.setattr(corpora, "manifest", lambda: manifest)

    def from_archive(name, files):
        with tarfile.open(tmp_path / name, f"w:{name.rpartition('.')[2]}") as archive:
            for member, content in files.items():
                entry = tarfile.TarInfo(member)
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
        return corpora.CorpusLibrary({}, {"europarl": str(tmp_path / name)}).corpus("europarl")

    return from_archive


def test_whole_sittings_are_held_out_and_marks_leave_their_text(europarl, tmp_path):
    make(corpus := europarl("2010.tar.xz", members(SITTINGS)), tmp_path)
    assert pairs_in(corpus, tmp_path) == [("Fish and chips & peas", "Frites"), FORMULA]
    assert pairs_in(corpus, tmp_path, "test") == [("A test.", "Un test.")]
    assert pairs_in(corpus, tmp_path, "valid") == SITTINGS["04-07-001"]


def test_an_archive_of_the_whole_repository_gives_the_same_corpus(europarl, tmp_path):
    everything = members({"01-19-001": [("Older.", "Vieux.")]}, "09") | members(
        dict(reversed(SITTINGS.items()))
    )
    whole = europarl("all.tar.gz", {f"Europarl-1a18432/{name}": each for name, each in everything.items()})
    assert whole.folder == europarl("2010.tar.xz", members(SITTINGS)).folder
    make(whole, tmp_path)
    assert len(pairs_in(whole, tmp_path)) == 2


def test_other_text_is_refused(europarl, tmp_path):
    with pytest.raises(UserError, match="does not hold the text of `europarl`"):
        make(europarl("other.tar.gz", members(SITTINGS | {"02-08-001": [FORMULA]})), tmp_path)
