"""Lets compute nodes without a network use the Hugging Face models that `fetch` has downloaded."""

from pathlib import Path

from goodlearner.core.descriptions.data import Entities
from goodlearner.core.descriptions.models import Comet
from goodlearner.core.descriptions.steps import Step
from goodlearner.core.descriptions.systems import HuggingFaceInference
from goodlearner.core.files import short_hash
from goodlearner.core.locations import cache


def fetched_mark(step: Step) -> Path | None:
    """Return the file that marks that `fetch` has loaded this step's models, if the step has any."""
    match step:
        case Entities(tagger=str() as name):
            return cache("hub") / short_hash(name)
        case HuggingFaceInference(model=model):
            return cache("hub") / short_hash(model.name)
        case Comet(scorers=scorers):
            return cache("hub") / short_hash([str(getattr(model, "identity", model)) for _, model in scorers])
    return None


def offline_variables(step: Step) -> dict[str, str]:
    """Return the variables that keep transformers offline once a step's models are fetched.

    It would ask the hub about a large tokeniser even if that is cached, and fail without an answer.
    """
    mark = fetched_mark(step)
    return {"HF_HUB_OFFLINE": "1"} if mark and mark.exists() else {}
