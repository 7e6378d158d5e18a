"""`goodlearner replot`: draws again whatever has its scores, and trains nothing."""

from pathlib import Path

from goodlearner.config.general import PRESETS
from goodlearner.core.errors import UserError, warn
from goodlearner.core.store.records import Records
from goodlearner.pipeline.drawing.render import render
from goodlearner.pipeline.drawing.reporting import report
from goodlearner.pipeline.remembered import remembered_targets
from goodlearner.pipeline.saved import saved_config
from goodlearner.pipeline.targets import named_targets
from goodlearner.studies.loading import Config, load_config


def configs_here() -> list[Config]:
    """Return the config of every results folder. One that has recorded none gets the preset of its name."""
    configs = []
    for folder in sorted(Path("results").glob("*/")):
        if config := saved_config(folder):
            configs.append(config)
        elif (PRESETS / f"{folder.name}.yaml").exists():
            configs.append(load_config({"preset": folder.name}))
    return configs


def replot(configs: list[Config], targets: list[str]) -> None:
    drawn, problems = 0, []
    for config in configs:
        everything, records = (
            remembered_targets(config.results, config.stated, config),
            Records(config.workspace),
        )
        scored = (name for name, each in everything.items() if each.has_scores)
        wanted = named_targets(everything, targets or ["all", *scored])
        for configured in (configured for configured in wanted if configured.is_computed):
            try:
                render(configured, records)
            except UserError as error:
                problems.append(str(error))
                continue
            if configured.revision_note:
                warn(f"{configured.target.name}: {configured.revision_note}")
            print(configured.shown, flush=True)
            drawn += 1
        if (config.results / "report.html").exists():
            report(config)
        if lacking := [configured.target.name for configured in wanted if not configured.is_computed]:
            print(f"{config.results} lacks scores for {', '.join(lacking)}")
    if problems:
        raise UserError("\n".join(problems))
    if not drawn:
        raise UserError(
            "found no scores to draw. Run this beside `results/`, or give the run's --configfile."
        )
