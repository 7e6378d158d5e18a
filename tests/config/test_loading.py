import pytest

from goodlearner.config.corpora import CorpusLibrary
from goodlearner.core.errors import UserError
from goodlearner.studies.loading import load_config
from making import write


def own(**entry):
    return {
        "corpora": {"mine": {"languages": ["en", "cs"], "train": "a.tsv"} | entry},
        "length": {"corpus": "mine"},
    }


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"lenght": {}}, "`lenght`. The nearest is `length`"),
        ({"length": {"recipe": {"dropuot": 0}}}, "`length.recipe.dropuot`. The nearest is `dropout`"),
        (own(colums=[1, 2]), "`corpora.mine.colums`. The nearest is `columns`"),
        (own(train={"files": ["a.tsv"], "layuot": "plain"}), "The nearest is `layout`"),
        ({"preset": "lpatop"}, "The nearest is `laptop`"),
        ({"device": "gpu"}, "`device`: .*'cuda', not 'gpu'"),
        ({"name": "../up"}, "`name`"),
        ({"seeds": [1, 1]}, "`seeds`: a value is given twice"),
        ({"strings": {"recipe": {"updates": "many"}}}, "`strings.recipe.updates`: .*integer"),
        ({"strings": {"recipe": {"updates": True}}}, "`strings.recipe.updates`"),
        ({"strings": {"recipe": {"dropout": 1.5}}}, "`strings.recipe.dropout`: .*less than 1"),
        ({"strings": {"recipe": {"heads": 5}}}, "not a multiple of heads"),
        ({"strings": {"recipe": {"updates": None}}}, "never ends"),
        ({"strings": None}, "`strings`"),
        ({"length": {"bins": [20, 10]}}, "`length.bins`: the values must increase"),
        ({"length": {"end_bin": 7}}, "`end_bin` must name"),
        ({"length": {"corpus": "sofware"}}, "no corpus `sofware`. The nearest is `software`"),
        ({"length": {"corpus": "wikipedia-eu"}}, "this needs 2"),
        ({"downloads": {"czeng": "a.tsv"}}, "The nearest is `czeng20`"),
        ({"downloads": {"czeng20": "http://me:pw@127.0.0.1/x"}}, "holds a login"),
        ({"multilingual": {"low": ["software-de"]}}, "both `high` and `low`"),
        ({"pretraining": {"source_text": "software-en-mono"}}, "must be in de and en"),
        ({"modular_strings": {"gating": {"ffn_modules": 7}}}, "multiple of `gating.ffn_modules`"),
        ({"modular_translation": {"gating": {"dept": 1}}}, "The nearest is `depth`"),
        ({"heads": {"subset_sizes": [9]}}, "cannot exceed"),
        ({"length": {"decoding": {"length_penalty": "nan"}}}, "`length.decoding.length_penalty`: .*finite"),
        ({"length": {"recipe": {"learning_rate": float("inf")}}}, "`length.recipe.learning_rate`: .*finite"),
        ({"length": {"systems": {"Baseline": "a.cs"}}}, "may not be called Baseline"),
        (
            {"length": {"bins": list(range(1, 1001))}},
            "`length.bins`: it has 1,000 values, and the limit is 100",
        ),
        ({"seeds": list(range(101))}, "`seeds`: .* the limit is 100"),
        ({"strings": {"bins": [15, 501]}}, "500 letters at most"),
        ({"judgements": {"table_6_3": ["a.tsv", "./a.tsv"]}}, "listed twice"),
        ({"judgements": {"table_6_3": ["a.tsv", "a.en"]}}, "listed twice, .* and its copy"),
        (own(languages=["en", False]), "quote it"),
        (own(languages=["en", "en"]), "given twice"),
        (own(encoding="latin-99"), "no encoding"),
        (own(train="missing.tsv"), r"`corpora.mine`, there is no file .*missing\.tsv"),
        (own(train=["a.tsv", "a.en"]), "one TSV file, or a plain file for each"),
        (own(train=["a.cs", "a.en"]), "not in the order of `languages`"),
        (own(train=["a.en", "a.en"]), "for both languages"),
    ],
)
def test_mistakes_are_named(overrides, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.tsv", "a.en", "a.cs"):
        write(tmp_path / name, ["text"])
    with pytest.raises(UserError, match=message) as mistake:
        load_config(overrides)
    assert len(str(mistake.value).splitlines()) == 1


def test_a_key_overrides_the_preset_and_leaves_its_neighbours():
    plain, changed = (load_config(each).sections for each in ({}, {"length": {"recipe": {"updates": "7"}}}))
    assert changed["length"].recipe.updates == 7
    assert changed["length"].recipe.width == plain["length"].recipe.width
    assert changed["similarity"] == plain["similarity"]


def test_every_corpus_of_the_manifest_can_be_described():
    library = CorpusLibrary({}, {})
    assert {library.corpus(name).name for name in library.corpora} >= {"czeng", "multi30k", "software"}
