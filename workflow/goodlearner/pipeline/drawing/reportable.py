"""Selects what a report shows: each target that has sound scores, under the config that made them."""

from functools import cached_property
from pathlib import Path

from goodlearner.core.files import short_hash
from goodlearner.core.store.contents import file_digest
from goodlearner.core.store.records import Records
from goodlearner.pipeline.configured_target import ConfiguredTarget, shared_code
from goodlearner.pipeline.remembered import remembered_targets
from goodlearner.pipeline.saved import saved_runs
from goodlearner.pipeline.targets import configured_targets
from goodlearner.report.published import FOLDER
from goodlearner.studies.loading import Config

STAMP = ".drawn/report"


class Reportable:
    def __init__(self, config: Config) -> None:
        self.records = Records(config.workspace)
        self.everything = remembered_targets(config.results, config.stated, config)
        scored = {name: each for name, each in self.everything.items() if each.has_scores}
        self.withheld = {name: why for name, each in scored.items() if (why := each.outdated(self.records))}
        self.shown = {name: each for name, each in scored.items() if name not in self.withheld}
        runs = saved_runs(config.results)
        self.latest = runs[0].loaded(config.results, None) if runs else config

    @cached_property
    def latest_targets(self) -> dict[str, ConfiguredTarget]:
        return configured_targets(self.latest)

    def notes(self, configured: ConfiguredTarget) -> list[str]:
        """Say how a target differs from what the folder's latest run would have made."""
        if configured.revision_note:
            return [configured.revision_note]
        now = self.latest_targets.get(configured.target.name)
        if now and list(now.steps) == list(configured.steps):
            return []
        return ["It was made under another config than this folder's latest run."]

    @cached_property
    def fingerprint(self) -> str:
        shown = [[each.stamp.name, each.evidence(), self.notes(each)] for each in self.shown.values()]
        published = [file_digest(path) for path in sorted(FOLDER.iterdir())]
        return short_hash([shown, self.withheld, self.latest.label, shared_code(), published])


def written_from(results: Path) -> str:
    """Return the fingerprint of the contents from which the existing report was written."""
    return (results / STAMP).read_text().strip() if (results / STAMP).exists() else ""
