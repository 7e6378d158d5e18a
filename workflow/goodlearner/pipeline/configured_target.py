"""A table or a figure under one config: its files, its steps and its rows."""

from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from goodlearner.config.section import Section
from goodlearner.core.descriptions.models import UNSTABLE
from goodlearner.core.descriptions.revisions import REVISIONS
from goodlearner.core.descriptions.steps import Step, lineage
from goodlearner.core.errors import DamagedFile, UserError
from goodlearner.core.files import Json, read_json, short_hash
from goodlearner.core.locations import PACKAGE
from goodlearner.core.store.contents import file_digest
from goodlearner.core.store.records import Records
from goodlearner.pipeline.naming import as_configured
from goodlearner.pipeline.standings import Standings
from goodlearner.report.intervals import with_intervals
from goodlearner.report.presentation import Presentation
from goodlearner.report.views import Page, Sheet, View
from goodlearner.studies.base import Steps, Summaries, Target
from goodlearner.studies.loading import Config


@cache
def shared_code() -> list[str]:
    """Return the checksums of all code that can take part in drawing: the package, less what needs
    PyTorch.
    """
    paths = sorted([*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.html")])
    return [file_digest(path) for path in paths if path.relative_to(PACKAGE).parts[0] not in ("nn", "engine")]


@dataclass(frozen=True)
class ConfiguredTarget:
    """A target under one config, from which its steps, its rows and its files follow."""

    target: Target
    study: str
    config: Config
    described: dict[int, Steps] = field(default_factory=dict, compare=False, repr=False)

    @cached_property
    def view(self) -> View:
        return self.target.view_for(self.settings)

    @property
    def stem(self) -> Path:
        return self.config.results / self.view.folder / self.target.name

    @property
    def files(self) -> list[str]:
        own = [f"{self.stem}{ending}" for ending in self.view.endings]
        return own + [file for companion in self.companions for file in companion.files]

    @property
    def picture(self) -> "ConfiguredTarget | None":
        return type(self)(self.target.picture, self.study, self.config) if self.target.picture else None

    @property
    def companions(self) -> list["ConfiguredTarget"]:
        """The tables and figures that are drawn with it, from the same steps."""
        return list(filter(None, [self.picture]))

    @property
    def outputs(self) -> list[str]:
        """Every file that drawing it writes, with its stamp."""
        return [*self.files, str(self.stamp)]

    @property
    def shown(self) -> Path:
        """The file for a person to look at: the Markdown of a table, or the PNG of a figure."""
        return next(Path(file) for file in self.files if file.endswith((".md", ".png")))

    @property
    def caption(self) -> str:
        return f"{self.target.heading}: {self.target.title}"

    @cached_property
    def steps_by_seed(self) -> dict[int, Steps]:
        return {seed: self.steps_for(seed) for seed in self.seeds}

    @property
    def seeds(self) -> list[int]:
        return getattr(self.settings, "seeds", None) or self.config.general.seeds

    def steps_for(self, seed: int) -> Steps:
        if seed not in self.described:
            self.described[seed] = as_configured(self.target.steps(self.settings, seed), self.config)
        return self.described[seed]

    @cached_property
    def steps(self) -> dict[str, Step]:
        """The steps whose summaries it reads, by their folders."""
        return {step.folder: step for steps in self.steps_by_seed.values() for step in steps.values()}

    @cached_property
    def lineage(self) -> dict[str, Step]:
        return lineage(self.steps.values())

    @cached_property
    def stamp(self) -> Path:
        """The file that marks it as drawn.

        Its name changes with the target's steps, settings and drawing code.
        """
        settings = [
            self.settings,
            self.seeds,
            self.config.label,
            self.presentation,
            self.config.general.sweep,
        ]
        plugins = [file_digest(each.root / name) for each in self.config.plugins for name in each.files]
        fingerprint = short_hash([list(self.steps), repr(settings), shared_code(), plugins])
        return self.config.results / ".drawn" / self.target.name / fingerprint

    def evidence(self) -> str:
        """Return a hash of the summaries that it reads."""
        return short_hash(
            [file_digest(self.config.workspace.summary_path(step)) for step in self.steps.values()]
        )

    def drawing(self) -> Json:
        """Return what the stamp says: the hash of the summaries that were `read`, and the warnings
        and notes.
        """
        try:
            return read_json(self.stamp) if self.stamp.exists() else {}
        except DamagedFile:
            return {}

    @property
    def is_drawn(self) -> bool:
        """Whether its files were drawn from the summaries as they are now."""
        is_whole = self.is_computed and all(Path(file).exists() for file in self.files)
        return is_whole and self.drawing().get("read") == self.evidence()

    def outdated(self, records: Records) -> str:
        """Say why its scores must not be shown, or return an empty string if they may be."""
        for step in self.lineage.values():
            if (fault := records.fault(step)) and fault.spoils:
                return fault.reason or f"{step.folder} is unfinished"
        return ""

    @cached_property
    def revision_note(self) -> str:
        older = {
            step.kind for step in self.lineage.values() if step.revision < step.revision_under(REVISIONS)
        }
        if not older:
            return ""
        kinds = ", ".join(sorted(older))
        return f"It rests on steps of an older revision ({kinds}); a new run would make them again."

    @property
    def is_computed(self) -> bool:
        return all(self.config.workspace.has_summary(step) for step in self.steps.values())

    @property
    def has_scores(self) -> bool:
        """Whether it is a table or figure whose steps are all made.

        A sheet for judges or a page is neither.
        """
        return self.is_computed and not isinstance(self.view, Sheet | Page)

    @property
    def settings(self) -> Section:
        section = self.config.sections[self.study]
        return getattr(section, self.target.part) if self.target.part else section

    def summaries(self, seed: int) -> Summaries:
        found = {key: self.config.workspace.summary(step) for key, step in self.steps_by_seed[seed].items()}
        unstable = [summary[UNSTABLE] for summary in found.values() if UNSTABLE in summary]
        if unstable and not self.target.shows_unstable:
            raise UserError(f"a model of {self.target.name} has no score. {unstable[0]}")
        return found

    def estimated_rows(self) -> list[Json]:
        return [
            keys | {"seed": seed, "metric": name, "value": value}
            for seed in self.steps_by_seed
            for keys, metrics in self.target.rows(self.settings, self.summaries(seed))
            for name, value in metrics.items()
        ]

    def rows(self) -> list[Json]:
        return list(with_intervals(self.estimated_rows(), self.target.intervals))

    def csv_rows(self, rows: list[Json]) -> list[Json]:
        return rows

    def standings(self) -> Standings | None:
        return None

    @property
    def presentation(self) -> Presentation:
        general = self.config.general
        return Presentation(general.style, general.labels, general.order)
