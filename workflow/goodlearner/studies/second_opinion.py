"""Six of the claims once more, on another corpus, from only the models that each one needs."""

from dataclasses import replace
from functools import partial
from typing import Any

from pydantic import ValidationInfo, field_validator

from goodlearner.config.general import preset
from goodlearner.config.section import Section
from goodlearner.studies import length as chapter_4
from goodlearner.studies import modular_translation as chapter_6
from goodlearner.studies import multilingual as section_5_3
from goodlearner.studies import pretraining as section_5_2
from goodlearner.studies import similarity as section_4_2
from goodlearner.studies.base import Steps, Study, Target

NAME, PREFIX = "second_opinion", "second_"


class Settings(Section):
    length: chapter_4.Settings
    similarity: section_4_2.Settings
    pretraining: section_5_2.Settings
    multilingual: section_5_3.Settings
    modular_translation: chapter_6.Settings

    @field_validator("modular_translation", mode="before")
    @classmethod
    def on_its_own_baselines(cls, given: Any, info: ValidationInfo) -> Any:
        if "multilingual" not in info.data:
            raise ValueError("it builds on `second_opinion.multilingual`")
        return {"multilingual": info.data["multilingual"]} | given if isinstance(given, dict) else given


def pretrained_decoders(settings: section_5_2.Settings, seed: int) -> Steps:
    systems = [section_5_2.BASELINE, *((name, "target", settings.depth) for name in section_5_2.REGULARIZERS)]
    return section_5_2.steps_for(settings, systems, seed)


def fine_tuned(from_pivot: bool, settings: section_5_3.Settings, seed: int) -> Steps:
    """Return the high-resource model, its children and their bilingual rivals, by their rows in the table."""
    direction = section_5_3.Direction(settings, from_pivot, seed)
    rivals = [direction.bilingual(corpus).name for corpus in settings.low if settings.validate_new]
    evaluations = {
        ("translations", number): direction.evaluation(system)
        for number, system in enumerate(direction.systems(), 1)
        if system.model.parents or system.name in [direction.arrow("high"), *rivals]
    }
    return evaluations | direction.validations()


def again(study: Study, part: str, name: str, **changes: Any) -> Target:
    first = study.target(name)
    named = replace(first, name=PREFIX + name, label=f"Second opinion on {first.heading}")
    return replace(named, part=part, nested_in=NAME, in_groups=False, group=NAME, **changes)


STUDY = Study(
    Settings,
    [
        again(chapter_4.STUDY, "length", "figure_4_4"),
        again(section_4_2.STUDY, "similarity", "figure_4_12"),
        again(section_5_2.STUDY, "pretraining", "table_5_1", steps=pretrained_decoders),
        again(section_5_3.STUDY, "multilingual", "table_5_3", steps=partial(fine_tuned, True)),
        again(section_5_3.STUDY, "multilingual", "table_5_4", steps=partial(fine_tuned, False)),
        again(chapter_6.STUDY, "modular_translation", "figure_6_7"),
    ],
    # Multi30k is too small for larger models.
    defaults=lambda name: {} if NAME in preset(name) else preset("laptop")[NAME],
)
