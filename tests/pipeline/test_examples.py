"""Each example config, on made-up files under the names that it gives."""

import random
import re

import pytest
import yaml

from goodlearner.core.files import read_json
from goodlearner.core.locations import ROOT
from goodlearner.data.encode.subwords import read_symbols
from making import read_csv, run, write

WORDS = [first + second for first in "bdklmnpst" for second in ("a", "ei", "ou")]


@pytest.mark.parametrize(
    ("example", "target", "column", "expected"),
    [
        ("own_corpus", "tables/table_4_2", "bin", {"5", "10", "15", "20", "25"}),
        ("own_languages", "tables/table_5_2", "direction", {"fr-en", "cy-en", "total"}),
        ("own_domains", "tables/table_5_4", "direction", {"de-en news", "de-en medicine"}),
        ("own_monolingual", "figures/figure_5_2", "system", {"baseline", "ewc"}),
    ],
)
def test_example(example, target, column, expected, tmp_path):
    config, generator = ROOT / f"examples/{example}.yaml", random.Random(0)
    (tmp_path / "data").mkdir()
    for name in re.findall(r"data/[\w.-]+", config.read_text()):
        lines = [" ".join(generator.choices(WORDS, k=n % 20 + 3)) + " ." for n in range(200)]
        write(
            tmp_path / name, [f"{line}\t{line.upper()}" for line in lines] if name.endswith(".tsv") else lines
        )
    run(tmp_path, target.partition("/")[2], "--configfile", config, "--config", "preset=smoke")
    (table,) = tmp_path.glob(f"results/*/{target}.csv")
    assert {row[column] for row in read_csv(table)} == expected


def test_transformer_tiny_has_the_papers_size_and_text(tmp_path):
    config = yaml.safe_load((ROOT / "examples/transformer_tiny.yaml").read_text())
    for split, count in [("train", 60), ("valid", 3), ("test", 3)]:
        write(tmp_path / f"{split}.en", [f"A man's {split} T-shirt, “No. {n}”." for n in range(count)])
        write(tmp_path / f"{split}.de", [f"Das {split} T-Shirt für Männer, „{n}“." for n in range(count)])
        config["corpora"]["multi30k-tokens"][split] = [f"{split}.en", f"{split}.de"]
    config["length"] |= {"full_updates": 2, "decoding": config["length"]["decoding"] | {"max_length": 3}}
    write(tmp_path / "tiny.yaml", [yaml.safe_dump(config)])
    run(tmp_path, "baseline", "--configfile", "tiny.yaml")
    results = tmp_path / "results/transformer-tiny"
    test = (results / "corpora/multi30k-tokens/test.de").read_text()
    assert test.startswith('das test t-shirt für männer , " 0 " .\n')
    (model,), (symbols,) = results.glob("models/*/model.json"), results.glob("data/*-vocabulary-*")
    layers = read_json(model)["parameters"] - 128 * len(read_symbols(symbols))
    attention, ffn, norm = 4 * 128 * 129, 256 * 129 + 128 * 257, 2 * 128
    assert layers == 4 * (3 * attention + 2 * ffn + 5 * norm) + 2 * norm
