from types import SimpleNamespace

from goodlearner.core.descriptions.corpora import Cleaned
from goodlearner.pipeline.drawing.judging import Judgement, Opinion
from goodlearner.pipeline.targets import configured_targets
from goodlearner.report.page import Exhibit, write_page
from goodlearner.report.pivot import pivot
from goodlearner.report.published import FOLDER, published
from goodlearner.studies.claims import CLAIMS
from goodlearner.studies.claims.verdicts import Ruling
from goodlearner.studies.loading import load_config

MARKUP = '<script>alert("x")</script>'


def opinion(verdict, corpus, evidence=""):
    """On a claim of one part."""
    claim = CLAIMS[-1]
    configured = SimpleNamespace(
        target=SimpleNamespace(name="table"), seeds=[1], lineage={"": Cleaned(corpus, (), ())}
    )
    return Opinion(claim, claim.parts[0], Ruling(verdict, evidence), [configured])


def test_users_text_stays_text(tmp_path):
    results = {"table": (MARKUP, [Exhibit(MARKUP, [[MARKUP], [MARKUP]]), Exhibit("", png=b"picture")])}
    content = {"label": MARKUP, "seeds": [1], "version": "1", "lacking": [], "records": {"": [[MARKUP]] * 2}}
    write_page(
        tmp_path / "page",
        judgements=[Judgement(CLAIMS[-1], [opinion("not run", MARKUP, MARKUP)])],
        results=results,
        **content,
    )
    page = (tmp_path / "page").read_text()
    assert "<script" not in page and page.count("&lt;script&gt;") >= 8 and "base64,cGljdHVyZQ==" in page


def test_published_values_fall_into_the_cells_of_our_tables():
    thesis = configured_targets(load_config({"preset": "thesis"}))
    assert all(path.stem in thesis and published(path.stem).scale for path in FOLDER.glob("*.csv"))
    assert pivot(published("table_4_1").rows, thesis["table_4_1"].view)[1] == ["copy", "62.6", "100.0", "0.0"]
    line = pivot(published("table_6_1").rows, thesis["table_6_1"].view)[8]
    assert line[:4] == ["8: all→en tok attn", "0.75", "32.0", "0.2366"]


def test_a_disagreement_of_the_corpora_is_stated():
    def disagreement(*verdicts):
        return Judgement(CLAIMS[-1], list(map(opinion, verdicts, "ab"))).disagreement

    assert "supported on a, but contradicted on b" in disagreement("supported", "contradicted")
    assert disagreement("supported", "supported") == disagreement("supported", "not run") == ""
