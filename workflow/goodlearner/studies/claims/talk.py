"""The claims that only the talk makes."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

from goodlearner.data.read.string_edits import FLAGS
from goodlearner.metrics.bootstrap import Sample, average, highest, sample_of
from goodlearner.metrics.scored_text import Scored
from goodlearner.studies import heads, strings
from goodlearner.studies.base import Summaries
from goodlearner.studies.claims.thesis_values import thesis_samples, thesis_settings
from goodlearner.studies.claims.verdicts import (
    LEAST_ACCURACY,
    MARGIN,
    Baseline,
    Claim,
    Condition,
    Part,
    percent_of,
    some,
)

FORGOTTEN = 10  # percent


def most_kept(accuracy: Callable[[str, str], Sample], tasks: Sequence[str]) -> Condition:
    """Return the condition on the best-kept edit.

    `accuracy` takes the edit learned last, and the one tested.
    """
    pairs = some(combinations(tasks, 2), "two edits to learn in turn")
    kept = highest(accuracy(later, earlier) for earlier, later in pairs)
    return Condition("highest accuracy on an earlier edit, in %", kept, below=FORGOTTEN, is_share=True)


def edits_are_forgotten(settings: strings.Settings, summaries: Summaries) -> Iterator[Condition | Baseline]:
    def accuracy(stage: str, task: str) -> Sample:
        scored = strings.in_letter_bin(Scored.of(summaries[stage], task), strings.train_bin(settings))
        return sample_of(scored, "accuracy")

    yield most_kept(accuracy, settings.tasks)
    learned = min(accuracy(task, task)[0] for task in settings.tasks[:-1])
    yield Baseline(
        "the weakest earlier edit, just after it is learned,", learned, "% accuracy", LEAST_ACCURACY
    )


def published_forgetting() -> Iterator[Condition]:
    values = thesis_samples("slides_forgetting", "accuracy")
    yield most_kept(lambda *cell: values[cell], thesis_settings("strings").tasks)


def flags_do_not_compose(_: object, summaries: Summaries) -> Iterator[Condition | Baseline]:
    """Test that the unseen pair of flags fails.

    It takes a difference, as a ratio fails for a seed that learns nothing.
    """
    accuracy = {task: sample_of(Scored.of(summaries["flags"], task), "accuracy") for task in FLAGS}
    unseen = accuracy.pop(strings.UNSEEN_FLAGS)
    seen = average(accuracy.values())
    yield Baseline("the model, on the combinations that it saw,", seen[0], "% accuracy", LEAST_ACCURACY)
    yield Condition(
        "accuracy on the unseen one minus half of that on the seen ones, in points",
        unseen - seen / 2,
        below=0,
    )


def useful_heads(plain: Sample, controller: Sample, fixed: Sample) -> Iterator[Condition]:
    effect = "half of the heads, chosen by the controller, minus all heads, in % of BLEU"
    yield Condition(effect, percent_of(controller - plain, plain), above=-MARGIN)
    yield Condition("the controller minus a fixed subset, in BLEU", controller - fixed, above=0)


def a_controller_picks_useful_heads(
    settings: heads.Settings, grid: Summaries, _: heads.Settings, choices: Summaries
) -> Iterator[Condition | Baseline]:
    (half,) = some(
        {size for size, _ in choices if 2 * size == settings.recipe.heads}, "subsets of half the heads"
    )
    plain, controller, fixed = (
        sample_of(Scored.of(each), "bleu")
        for each in (grid[None], choices[half, "controller"], choices[half, "fixed"])
    )
    yield Baseline("the plain model", plain[0])
    yield from useful_heads(plain, controller, fixed)


def published_heads() -> Iterator[Condition]:
    grid, choices = thesis_samples("slides_heads"), thesis_samples("slides_oracle")
    half = thesis_settings("heads").recipe.heads // 2
    return useful_heads(
        grid["test", "all", "baseline", ""],
        choices["test", half, "controller"],
        choices["test", half, "fixed"],
    )


CLAIMS = [
    Claim(
        "T1",
        "Edits learned in turn are forgotten",
        "A model that learns string edits one after another keeps only the last.",
        [
            Part(
                "",
                "Earlier edits are forgotten",
                ("slides_forgetting",),
                edits_are_forgotten,
                published_forgetting,
            )
        ],
    ),
    Claim(
        "T2",
        "Flags do not compose",
        "A model that has learned two edits apart cannot apply both when it is asked to.",
        [
            Part(
                "",
                "Two flags that were learned apart fail together",
                ("slides_composition",),
                flags_do_not_compose,
            )
        ],
    ),
    Claim(
        "T3",
        "A controller picks useful heads",
        "A model does as well with half of its attention heads, if a controller picks them by sentence.",
        [
            Part(
                "",
                "Half of the heads are enough, if a controller picks them",
                ("slides_heads", "slides_oracle"),
                a_controller_picks_useful_heads,
                published_heads,
            )
        ],
    ),
]
