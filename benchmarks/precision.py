"""Scores of four kinds of model, each trained in fp32 and in bf16: `precision.py SEED ...`."""

import csv
import sys
from dataclasses import dataclass, replace
from statistics import fmean

from bench import HERE, Bench
from goodlearner.core.descriptions.models import Evaluation, Precision
from goodlearner.core.descriptions.routing import Controllers
from goodlearner.core.descriptions.steps import lineage
from goodlearner.core.errors import without_traceback
from goodlearner.metrics.scores import score
from goodlearner.pipeline.targets import configured_targets
from goodlearner.runtime.launch import ALLOCATOR, KERNEL_CACHES
from goodlearner.studies.loading import load_config

PRECISIONS: tuple[Precision, ...] = ("fp32", "bf16")
TRANSLATION_UPDATES = 900


@dataclass(frozen=True)
class Kind:
    name: str
    evaluation: Evaluation
    metric: str
    tests: tuple[str, ...] = ()  # by default all


def kinds(seed: int) -> list[Kind]:
    """Describe the tests of some models of `laptop`. Both models with EWC start from the same parent."""
    config = load_config({"seeds": [seed], "precision": "fp32"})
    gating = config.sections["modular_strings"].gating  # type: ignore[attr-defined]

    def evaluation(target: str, key: object) -> Evaluation:
        found = configured_targets(config)[target].steps_for(seed)[key]
        assert isinstance(found, Evaluation)
        return found

    full, ewc = evaluation("figure_4_4", "full"), evaluation("table_5_3", ("translations", 11))
    brief = replace(full.model, recipe=replace(full.model.recipe, updates=TRANSLATION_UPDATES))
    return [
        Kind("strings", evaluation("table_4_1", "reverse"), "accuracy"),
        Kind("translation", replace(full, model=brief, metrics=("bleu",)), "bleu"),
        Kind("ewc_old", ewc, "chrf", ("en-de", "en-zh")),
        Kind("ewc_new", ewc, "chrf", ("en-br", "en-te")),
        Kind(
            "modular", evaluation("figure_6_3", Controllers("full", "tok", "hard", 0.5, gating)), "accuracy"
        ),
    ]


def scored(bench: Bench, kind: Kind, precision: Precision) -> float:
    """Score the last checkpoint, since validation's choice of one can turn on a near tie."""
    model = replace(kind.evaluation.model, precision=precision)
    evaluation = replace(kind.evaluation, model=model, checkpoints=("last",))
    steps = lineage([evaluation]).values()
    bench.make(*(step for step in steps if not step.environment))
    if missing := [step for step in steps if not bench.workspace.summary_path(step).exists()]:
        bench.shell('python "$@"', HERE / "inside/rounded.py", *map(bench.workspace.job, missing))
    assert bench.workspace.summary(model)["precision"] == precision
    tests = bench.workspace.summary(evaluation)["checkpoints"]["last"]
    return fmean(score(kind.metric, tests[name]["sentences"][kind.metric]) for name in kind.tests or tests)


def main(seeds: list[int]) -> None:
    bench, table = Bench("precision", "cpu"), csv.writer(sys.stdout, lineterminator="\n")
    bench.variables |= ALLOCATOR | KERNEL_CACHES
    table.writerow(["kind", "metric", "seed", *PRECISIONS])
    for seed in seeds:
        for kind in kinds(seed):
            values = [f"{scored(bench, kind, precision):.2f}" for precision in PRECISIONS]
            table.writerow([kind.name, kind.metric, seed, *values])
            sys.stdout.flush()


if __name__ == "__main__":
    with without_traceback():
        main([int(seed) for seed in sys.argv[1:]])
