"""Models from the Hugging Face hub, on nodes that cannot reach it."""

from pathlib import Path

from goodlearner.core.descriptions.data import Entities
from goodlearner.core.descriptions.models import Comet
from goodlearner.core.descriptions.steps import Step
from goodlearner.core.descriptions.systems import Hosting
from goodlearner.core.files import short_hash
from goodlearner.core.locations import cache


def fetched_mark(step: Step) -> Path | None:
    """The file that says that `fetch` has loaded this step's models."""
    match step:
        case Entities(tagger=str() as name):
            return cache("hub") / short_hash(name)
        case Hosting(model=model):
            return cache("hub") / short_hash(model.name)
        case Comet(scorers=scorers):
            return cache("hub") / short_hash([str(getattr(model, "identity", model)) for _, model in scorers])
    return None


def offline_variables(step: Step) -> dict[str, str]:
    """transformers asks the hub about a large tokeniser even if it is cached, and fails without an answer."""
    mark = fetched_mark(step)
    return {"HF_HUB_OFFLINE": "1"} if mark and mark.exists() else {}
