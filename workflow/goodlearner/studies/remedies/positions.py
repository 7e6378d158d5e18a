"""The thesis's first open question: does another position scheme cure overfitting to lengths?"""

from dataclasses import replace
from typing import Any, get_args

from pydantic import InstanceOf, NonNegativeInt

from goodlearner.config.methods import Scheme
from goodlearner.config.section import Grid, Section
from goodlearner.core.descriptions.models import Positions, Recipe
from goodlearner.report.views import Lines
from goodlearner.studies import length as translation
from goodlearner.studies import strings as edits
from goodlearner.studies.base import Rows, Steps, Study, Summaries, Target
from goodlearner.studies.string_tasks import Task

TRANSLATION = "translation"


class Settings(Section):
    strings: InstanceOf[edits.Settings]
    length: InstanceOf[translation.Settings]
    schemes: Grid[Scheme] = list(get_args(Positions))
    tasks: list[Task]  # those that `strings` has too
    max_offset: NonNegativeInt

    def under(self, scheme: str, study: Any) -> Any:
        """Return another study's settings with this scheme.

        With sinusoids, they describe that study's own models.
        """
        offset = self.max_offset if scheme == "offset" else Recipe.max_offset
        return study.model_copy(update={"recipe": replace(study.recipe, positions=scheme, max_offset=offset)})


def grid(settings: Settings, seed: int) -> Steps:
    one_bin = settings.length.text("train", "target", settings.length.middle)
    steps: dict[Any, Any] = {"census": translation.census(settings.length, "target", settings.length.trained)}
    for scheme in settings.schemes:
        tasks = edits.each_task(settings.under(scheme, settings.strings), seed)
        steps |= {(scheme, task): tasks[task] for task in settings.tasks if task in tasks}
        steps[scheme, TRANSLATION] = translation.evaluation(
            settings.under(scheme, settings.length), one_bin, seed
        )
    return steps


def by_test_bin(settings: Settings, summaries: Summaries) -> Rows:
    for scheme, task in (key for key in summaries if key != "census"):
        scored = {task: summaries[scheme, task]}
        is_text = task == TRANSLATION
        rows = (
            translation.quality("target", settings.length, scored)
            if is_text
            else edits.by_length(settings.strings, scored)
        )
        for keys, values in rows:
            yield {"positions": scheme.partition("@")[0], "task": task, "test_bin": keys["test_bin"]}, values


def view(settings: Settings) -> Lines:
    trained = f"{settings.strings.train_bin} for strings, {settings.length.middle.name} for translation"
    return Lines(
        x="test_bin",
        metrics=("accuracy", "bleu", "length_ratio"),
        hue=("positions",),
        columns="task",
        wrap=3,
        colours={scheme: place for place, scheme in enumerate(get_args(Positions))},
        labels={"test_bin": f"Test bin\n(trained on {trained})"},
    )


STUDY = Study(
    Settings,
    [Target("positions", "position schemes, trained on one length bin", grid, by_test_bin, view)],
    builds_on=("strings", "length"),
)
