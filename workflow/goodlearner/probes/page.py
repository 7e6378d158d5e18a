"""Writes the outcomes of some systems' probes: as sentences, as long-form rows, and as a page."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from goodlearner import __version__
from goodlearner.files import Json
from goodlearner.probes.examination import SPLIT
from goodlearner.report.page import Exhibit, write_html
from goodlearner.report.views import Lines

TEMPLATE = Path(__file__).with_name("page.html")
LONGEST_LEGEND = 44  # characters
PLOTS = {  # a title, what the levels count, and the metrics
    "joined": ("Several sentences at once", "Sentences in one input", ("length_ratio", "chrf")),
    "length": ("Sentences by their length", "Source words, up to", ("length_ratio", "chrf")),
    "fragments": ("Very short inputs", "Words in the input", ("length_ratio",)),
    "names": ("Made-up names", "Letters in the name", ("copy_accuracy",)),
    "similarity": (
        "Likeness to the training text",
        "Quarter, from the least to the most alike",
        ("bleu", "chrf"),
    ),
}


def sentences_on(outcome: Json) -> list[str]:
    faultless = (
        f"It is faultless: these probes found nothing wrong, on inputs of up to {outcome['longest']} words."
    )
    return [each["sentence"] for each in outcome["findings"]] or [faultless]


def summary_text(outcomes: dict[str, Json]) -> str:
    lines = []
    for name, outcome in outcomes.items():
        said = [*sentences_on(outcome), outcome["remedy"], *(f"Note: {note}" for note in outcome["notes"])]
        lines += [name, *(f"  - {sentence}" for sentence in said if sentence), ""]
    return "\n".join(lines)


def long_rows(outcomes: dict[str, Json], seed: int) -> list[Json]:
    return [
        {
            "system": name,
            "probe": row["probe"],
            "level": row["level"],
            "seed": seed,
            "metric": metric,
            "value": value,
        }
        for name, outcome in outcomes.items()
        for row in outcome["rows"]
        for metric, value in row["values"].items()
    ]


def shortened(names: list[str]) -> dict[str, str]:
    short = [
        name if len(name) <= LONGEST_LEGEND else f"{name[:16]}…{name[17 - LONGEST_LEGEND :]}"
        for name in names
    ]
    return {
        name: each + f" ({at + 1})" * (short.count(each) > 1)
        for at, (name, each) in enumerate(zip(names, short, strict=True))
    }


def plots(outcomes: dict[str, Json]) -> Iterator[Exhibit]:
    from goodlearner.report.figures import draw  # slow to import

    names = shortened(list(outcomes))
    for probe, (title, level, metrics) in PLOTS.items():
        rows = [
            row
            | {
                "system": names[row["system"]],
                "metric": row["metric"].replace(SPLIT, ""),
                "input": "split" if SPLIT in row["metric"] else "whole",
            }
            for row in long_rows(outcomes, 0)
            if row["probe"] == probe and row["level"] != "all"
        ]
        if not rows:
            continue
        view = Lines(
            x="level",
            metrics=tuple(metric for metric in metrics if any(row["metric"] == metric for row in rows)),
            hue=("system",),
            dashes="input" if any(row["input"] == "split" for row in rows) else None,
            colours={name: place for place, name in enumerate(names.values())},
            log_x=probe in ("joined", "length", "fragments"),
            labels={"level": level, "length_ratio": "Output / expected length"},
        )
        with tempfile.TemporaryDirectory() as scratch:
            draw(rows, view, "", Path(scratch, "plot"))
            yield Exhibit(title, png=Path(scratch, "plot.png").read_bytes())


def write_probes_page(path: Path, outcomes: dict[str, Json]) -> None:
    write_html(
        path,
        TEMPLATE,
        outcomes=outcomes,
        plots=list(plots(outcomes)),
        sentences_on=sentences_on,
        version=__version__,
    )
