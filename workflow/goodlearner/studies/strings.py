"""String edits: do they carry over to other lengths (section 4.1.1), outlast each other, and compose?"""

from dataclasses import replace

from pydantic import PositiveInt, model_validator

from goodlearner.config.section import MOST_LETTERS, Bounds, Grid, Section, bins_up_to, with_updates
from goodlearner.core.descriptions.corpora import Encoded
from goodlearner.core.descriptions.data import Bin, DatasetView
from goodlearner.core.descriptions.models import Evaluation, InitFrom, Model, Recipe
from goodlearner.core.descriptions.steps import cached_by_identity
from goodlearner.data.read.string_edits import FLAGS, LABEL_TOKENS
from goodlearner.metrics.bootstrap import estimates
from goodlearner.metrics.scored_text import Scored
from goodlearner.report.views import Examples, Table
from goodlearner.studies.base import Rows, Steps, Study, Summaries, Target
from goodlearner.studies.string_tasks import (
    SplitSizes,
    Task,
    exact_matches,
    model_of,
    string_corpus,
    under_one_vocabulary,
)

UNSEEN_FLAGS = "flip_reverse"


class Settings(Section):
    tasks: Grid[Task]
    bins: Bounds
    train_bin: PositiveInt
    sizes: SplitSizes
    recipe: Recipe
    joint: bool = True
    joint_updates: PositiveInt | None = None
    copy_first_updates: PositiveInt | None = None

    @model_validator(mode="after")
    def train_bin_is_a_bin(self) -> "Settings":
        if self.train_bin not in self.bins:
            raise ValueError(f"`train_bin` must be one of `bins`, {self.bins}")
        if self.bins[-1] > MOST_LETTERS:
            raise ValueError(f"`bins` may end at {MOST_LETTERS} letters at most")
        return self


def train_bin(settings: Settings) -> Bin:
    return bins_up_to(settings.bins)[settings.train_bin]


@cached_by_identity
def corpora(settings: Settings) -> dict[str, Encoded]:
    bins = [*bins_up_to(settings.bins).values()]
    return under_one_vocabulary(
        {
            task: string_corpus(f"strings-{task}", task, settings.sizes, train_bin(settings), bins)
            for task in settings.tasks
        }
    )


def tested(model: Model, tasks: dict[str, Encoded], settings: Settings) -> Evaluation:
    return exact_matches(
        model, {task: DatasetView.of(ids, "test") for task, ids in tasks.items()}, settings.bins[-1]
    )


def joint(settings: Settings, seed: int) -> dict[str, Evaluation]:
    tasks = corpora(settings)
    model = model_of([*tasks.values()], with_updates(settings.recipe, settings.joint_updates), seed)
    return {"all": tested(model, tasks, settings)} if settings.joint else {}


def each_task(settings: Settings, seed: int) -> Steps:
    single = {
        task: tested(model_of([ids], settings.recipe, seed), {task: ids}, settings)
        for task, ids in corpora(settings).items()
    }
    return single | joint(settings, seed)


def with_one_head(settings: Settings, seed: int) -> Steps:
    return each_task(settings.model_copy(update={"recipe": replace(settings.recipe, heads=1)}), seed)


def in_turn(settings: Settings, seed: int) -> Steps:
    tasks, recipe = corpora(settings), replace(settings.recipe, checkpoint="last")
    stages: dict[str, Evaluation] = {}
    parents: list[InitFrom] = []
    for task, ids in tasks.items():
        model = model_of([ids], recipe, seed, *parents)
        stages[task], parents = tested(model, tasks, settings), [InitFrom(model)]
    return stages | joint(settings, seed)


def composed(settings: Settings, seed: int) -> Steps:
    """Describe a model that learns to flip and to reverse apart. Both flags are on only in the test."""
    bin = train_bin(settings)
    tasks = under_one_vocabulary(
        {task: string_corpus(f"flags-{task}", task, settings.sizes, bin, [bin], flags=True) for task in FLAGS}
    )
    taught = [ids for task, ids in tasks.items() if task != UNSEEN_FLAGS]
    model = model_of(taught, with_updates(settings.recipe, settings.joint_updates), seed)
    if settings.copy_first_updates:  # or the gradients of copy and flip cancel, and a model stays at chance
        copier = model_of([tasks["copy"]], with_updates(settings.recipe, settings.copy_first_updates), seed)
        model = replace(model, parents=(InitFrom(copier),))
    return {"flags": tested(model, tasks, settings)}


def by_flags(settings: Settings, evaluations: Summaries) -> Rows:
    for task, flags in FLAGS.items():
        keys = {"flags": flags, "task": task, "trained": "no" if task == UNSEEN_FLAGS else "yes"}
        yield keys, estimates(Scored.of(evaluations["flags"], task), ["accuracy"])


def in_letter_bin(scored: Scored, bin: Bin) -> Scored:
    """Select the strings whose number of letters, without the task's label, lies in `bin`."""
    return scored.in_bin("source", Bin(bin.low + LABEL_TOKENS, bin.high + LABEL_TOKENS))


def accuracy(evaluation: dict, tasks: list[str], bin: Bin) -> dict[str, float]:
    return estimates(in_letter_bin(Scored.joined(evaluation, tasks), bin), ["accuracy"])


def by_length(settings: Settings, evaluations: Summaries) -> Rows:
    for task, evaluation in evaluations.items():
        for high, bin in bins_up_to(settings.bins).items():
            tasks = [*settings.tasks] if task == "all" else [task]
            yield {"task": task, "test_bin": high}, accuracy(evaluation, tasks, bin)


def by_task(settings: Settings, evaluations: Summaries) -> Rows:
    bin = train_bin(settings)
    for stage, evaluation in evaluations.items():
        for task in settings.tasks:
            yield {"trained_on": stage, "tested_on": task}, accuracy(evaluation, [task], bin)


def first_example(scored: Scored) -> dict[str, str]:
    return {"input": scored["source"][0], "expected": scored["target"][0], "output": scored["output"][0]}


def examples(settings: Settings, evaluations: Summaries) -> Rows:
    for task in settings.tasks:
        scored = Scored.of(evaluations[task], task)
        in_training_bin = scored.where(
            "source_length", lambda length: length - LABEL_TOKENS in train_bin(settings)
        )
        yield {"task": task}, first_example(in_training_bin)


BY_LENGTH = Table(("task",), ("test_bin",))
STUDY = Study(
    Settings,
    [
        Target(
            "table_4_1", "accuracy (%) of string edits by test length bin", each_task, by_length, BY_LENGTH
        ),
        Target("figure_4_3", "an example of each string edit", each_task, examples, Examples()),
        Target(
            "slides_length",
            "accuracy (%) by test length bin, with one head",
            with_one_head,
            by_length,
            BY_LENGTH,
        ),
        Target(
            "slides_forgetting",
            "accuracy (%) on every edit after learning each in turn",
            in_turn,
            by_task,
            Table(("trained_on",), ("tested_on",)),
        ),
        Target(
            "slides_composition",
            "two edits that are never trained together",
            composed,
            by_flags,
            Table(("flags", "task", "trained"), ("metric",)),
        ),
    ],
)
