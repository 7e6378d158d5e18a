"""`goodlearner probe` as a target: the config's `systems`, beside our own model of all lengths."""

from pathlib import Path

from pydantic import InstanceOf, PositiveInt, PrivateAttr, ValidationInfo, model_validator

from goodlearner.config.corpora import Parallel
from goodlearner.config.methods import registry_in
from goodlearner.config.section import Grid, Section, Seeds
from goodlearner.core.descriptions.models import Decoding
from goodlearner.core.descriptions.systems import OurModel, Probing, System
from goodlearner.core.errors import nearest
from goodlearner.registry import Registration
from goodlearner.report.views import Page
from goodlearner.studies import length as translation
from goodlearner.studies import systems as outside
from goodlearner.studies.base import Rows, Steps, Study, Summaries, Target

NO_CAP = 10_000
OURS = ["length", "joined", "fragments", "names", "similarity", "numbers", "markup", "characters"]


class Settings(Section):
    length: InstanceOf[translation.Settings]
    systems: InstanceOf[outside.Settings]
    corpus: Parallel | None = None
    ours: list[str] | None = None
    only: Grid[str] = OURS
    limit: PositiveInt | None = 200
    seeds: Seeds = [1]
    encoder: str = "none"
    _added: dict[str, Registration] = PrivateAttr()

    @model_validator(mode="after")
    def probes_exist(self, info: ValidationInfo) -> "Settings":
        added = registry_in(info).probes
        for name in {*self.only} - {*OURS, *added}:
            raise ValueError(f"`only` has no probe `{name}`. {nearest(name, [*OURS, *added])}")
        self._added = {name: added[name] for name in self.only if name in added}
        return self

    @model_validator(mode="after")
    def models_exist(self) -> "Settings":
        known = [translation.FULL, *(bin.name for bin in self.length.trained)]
        if not self.length.bin_choice and not set(self.ours or []) <= set(known):
            raise ValueError(f"`ours` must be among {known}")
        return self

    @property
    def added(self) -> dict[str, Registration]:
        """The probes in `only` that come from a plug-in."""
        return self._added

    @property
    def our_models(self) -> list[str]:
        if self.ours is not None:
            return self.ours
        return [] if self.systems.model_extra else [translation.FULL]


def our_system(settings: translation.Settings, name: str, seed: int) -> OurModel:
    train = settings.text("train", "target", *settings.named([] if name == translation.FULL else [int(name)]))
    decoding = Decoding(settings.decoding.beam, settings.decoding.length_penalty, NO_CAP)
    return OurModel(translation.evaluation(settings, train, seed).model, train, decoding)


def probed(settings: Settings, seed: int) -> Steps:
    corpus = settings.corpus or settings.length.corpus
    systems: dict[str, tuple[System, str]] = {
        name: (entry.described(corpus.languages), entry.fingerprint)
        for name, entry in (settings.systems.model_extra or {}).items()
    }
    systems |= {
        f"ours, trained on {name}": (our_system(settings.length, name, seed), "")
        for name in settings.our_models
    }
    return {
        name: Probing(
            corpus,
            system,
            version,
            tuple(each for each in settings.only if each != "similarity" or is_own),
            settings.limit,
            seed,
            name,
            tuple((probe, entry.code) for probe, entry in settings.added.items()),
            settings.encoder,
        )
        for name, (system, version) in systems.items()
        # What an outside system was trained on is unknown.
        for is_own in [isinstance(system, OurModel) and corpus == settings.length.corpus]
    }


def levels(settings: Settings, summaries: Summaries) -> Rows:
    for name, outcome in summaries.items():
        for row in outcome["rows"]:
            yield {"system": name, "probe": row["probe"], "level": row["level"]}, row["values"]


def write(settings: Settings, summaries: Summaries, stem: Path) -> None:
    from goodlearner.probes.catalogue import beside_ours
    from goodlearner.probes.page import write_probes_page
    from goodlearner.probes.report import Report

    reports = (Report.of_outcome(*each) for each in summaries.items())
    stem.with_suffix(".md").write_text("\n".join(each.summary for each in reports), encoding="utf-8")
    write_probes_page(stem.with_suffix(".html"), summaries, beside_ours(settings.added))


STUDY = Study(
    Settings,
    [Target("probes", "the thesis's faults in any translator", probed, levels, Page(write), in_groups=False)],
    builds_on=("length", "systems"),
)
