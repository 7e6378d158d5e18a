"""`goodlearner plan`: what a run would cost, or what fits into a budget."""

import os

from pydantic import ByteSize, TypeAdapter, ValidationError

from goodlearner.config.arguments import overrides, parse
from goodlearner.core.errors import UserError, note
from goodlearner.pipeline.planning.budget import Budget
from goodlearner.pipeline.planning.plan import Plan, Request
from goodlearner.pipeline.planning.prices import PriceList
from goodlearner.pipeline.planning.surveys import awaited_surveys
from goodlearner.studies.loading import load_config


def bytes_in(text: str) -> int:
    try:
        if text[-1:].isalpha() and (count := TypeAdapter(ByteSize).validate_python(text)):
            return int(count)
    except ValidationError:
        pass
    raise UserError("`--disk` needs a size with its unit, such as 50GB")


def plan_text(arguments: list[str], hours: float | None, disk: str | None, lists_models: bool) -> str:
    if hours is not None and not hours > 0:
        raise UserError("`--hours` needs a number above 0")
    options, most_bytes = parse(arguments, "plan"), None if disk is None else bytes_in(disk)
    values, request = (
        overrides(options),
        Request(options.targets or ["all"], on_cluster=bool(options.profile)),
    )
    os.chdir(options.directory)
    plan = Plan(load_config(values), lambda: request)
    if any(map(awaited_surveys, plan.checked_request())):
        note("the bins will follow from the corpus, once a run has read it. These are placeholders.")
    if not (hours or most_bytes):
        return PriceList(plan).text(lists_models)
    if not plan.checked_request():
        raise UserError("a budget needs some tables or figures to choose from")
    repeated = ["--configfile", *map(str, options.configfile)] if options.configfile else []
    repeated += ["--profile", options.profile] if options.profile else []
    repeated += ["--directory", options.directory] if options.directory != "." else []
    return Budget(plan, hours, most_bytes).text(repeated, options.config)
