"""Each example config, on made-up files under the names that it gives."""

import random
import re

import pytest

from goodlearner.core.locations import ROOT
from making import read_csv, run, write

WORDS = [first + second for first in "bdklmnpst" for second in ("a", "ei", "ou")]


@pytest.mark.parametrize(
    ("example", "target", "column", "expected"),
    [
        ("own_corpus", "tables/table_4_2", "bin", {"10", "14", "18", "26"}),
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
