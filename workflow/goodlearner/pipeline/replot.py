"""`goodlearner replot`: draws again whatever has its scores, and trains nothing."""

from pathlib import Path

from goodlearner.config.loading import PRESETS, Config, load_config
from goodlearner.config.saved import saved_config
from goodlearner.errors import UserError
from goodlearner.pipeline.plan import Plan, Request
from goodlearner.pipeline.render import render
from goodlearner.pipeline.report import report


def configs_here() -> list[Config]:
    """Of every results folder. One that recorded none is taken for the preset of its name."""
    configs = []
    for folder in sorted(Path("results").glob("*/")):
        if config := saved_config(folder):
            configs.append(config)
        elif (PRESETS / f"{folder.name}.yaml").exists():
            configs.append(load_config({"preset": folder.name}))
    return configs


def replot(configs: list[Config], targets: list[str]) -> None:
    drawn = 0
    for config in configs:
        wanted = Plan(config, lambda: Request(targets or ["all"])).checked_request()
        for product in (product for product in wanted if product.is_computed):
            render(product)
            print(product.shown, flush=True)
            drawn += 1
        if (config.results / "report.html").exists():
            report(config)
        if lacking := [product.target.name for product in wanted if not product.is_computed]:
            print(f"{config.results} lacks scores for {', '.join(lacking)}")
    if not drawn:
        raise UserError(
            "found no scores to draw. Run this beside `results/`, or give the run's --configfile."
        )
