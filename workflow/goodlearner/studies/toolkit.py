"""The names from which a plug-in builds a study. docs/extending.md says what each is for.

They stay importable from here in later releases, wherever they are defined.
"""

from goodlearner.config.corpora import Parallel
from goodlearner.config.section import Grid, Section, Share
from goodlearner.core.descriptions.corpora import Encoded, Subwords, Vocabulary
from goodlearner.core.descriptions.data import Bin, DatasetView
from goodlearner.core.descriptions.derived import Bridged, Rewritten
from goodlearner.core.descriptions.models import (
    Decoding,
    Evaluation,
    EwcSpec,
    Fisher,
    InitFrom,
    Model,
    Recipe,
    ReplaySpec,
)
from goodlearner.core.descriptions.routing import Controllers, Gating, Pooling
from goodlearner.metrics.bootstrap import change, estimates, share_of
from goodlearner.metrics.scored_text import Scored
from goodlearner.report.views import Examples, Lines, Points, Table
from goodlearner.studies.base import Rows, Steps, Study, Summaries, Target
from goodlearner.studies.string_tasks import SplitSizes, Task, string_corpus

__all__ = [
    "Bin",
    "Bridged",
    "Controllers",
    "DatasetView",
    "Decoding",
    "Encoded",
    "Evaluation",
    "EwcSpec",
    "Examples",
    "Fisher",
    "Gating",
    "Grid",
    "InitFrom",
    "Lines",
    "Model",
    "Parallel",
    "Points",
    "Pooling",
    "Recipe",
    "ReplaySpec",
    "Rewritten",
    "Rows",
    "Scored",
    "Section",
    "Share",
    "SplitSizes",
    "Steps",
    "Study",
    "Subwords",
    "Summaries",
    "Table",
    "Target",
    "Task",
    "Vocabulary",
    "change",
    "estimates",
    "share_of",
    "string_corpus",
]
