"""The settings of the study of length: a corpus, its bins, and the part that each bin plays."""

from collections.abc import Iterable
from typing import Annotated, Any

import numpy as np
from pydantic import ModelWrapValidatorHandler, PositiveInt, PrivateAttr, model_validator

from goodlearner.config.corpora import NamedFile, Parallel
from goodlearner.config.section import Bounds, Few, Section, bins_up_to
from goodlearner.core.descriptions.corpora import Encoded, Subwords
from goodlearner.core.descriptions.data import (
    Bin,
    CorpusSurvey,
    DatasetView,
    InBins,
    Side,
)
from goodlearner.core.descriptions.models import Decoding, Recipe
from goodlearner.report.style import REFERENCE_SYSTEMS
from goodlearner.studies.bin_choice import BinChoice

JOINED = "concat"  # starts the name of a model whose pairs were joined
NAMED_BINS = ("train_bins", "sparse_bins", "concatenation_bin", "gap_bins", "example_bins", "end_bin")


class Settings(Section):
    corpus: Parallel
    subwords: Subwords
    bins: Bounds
    # These name bins by their upper bounds. Each has a default that follows from `bins`.
    train_bins: Bounds | None = None
    sparse_bins: Bounds | None = None  # too short of data to count in a verdict
    concatenation_bin: PositiveInt | None = None
    gap_bins: tuple[PositiveInt, PositiveInt] | None = None
    example_bins: tuple[PositiveInt, PositiveInt, PositiveInt] | None = None
    end_bin: PositiveInt | None = None

    systems: Annotated[dict[str, NamedFile], Few] = {}
    recipe: Recipe
    full_updates: PositiveInt | None = None
    valid_size: PositiveInt | None = None
    decoding: Decoding
    _bin_choice: BinChoice | None = PrivateAttr(None)

    @model_validator(mode="wrap")
    @classmethod
    def with_placeholders(cls, given: Any, check: ModelWrapValidatorHandler["Settings"]) -> "Settings":
        """Fill in made-up bounds until the corpus has been surveyed, so that a run can be planned
        and priced.
        """
        if not (isinstance(given, dict) and (choice := BinChoice.of(given.get("bins")))):
            return check(given)
        settings = check(given | dict.fromkeys(NAMED_BINS) | {"bins": choice.placeholders})
        settings._bin_choice = choice
        return settings

    @property
    def bin_choice(self) -> BinChoice | None:
        """How the bins are still to be chosen, if `bins` holds only placeholders."""
        return self._bin_choice

    @property
    def survey(self) -> CorpusSurvey:
        return CorpusSurvey(Encoded.alone(self.corpus, self.subwords))

    @model_validator(mode="after")
    def names_fit(self) -> "Settings":
        for key in ("train_bins", "concatenation_bin", "gap_bins", "example_bins", "end_bin"):
            if not set(np.ravel(getattr(self, key) or [])) <= set(self.bins):
                raise ValueError(f"`{key}` must name upper bounds from `bins`, {self.bins}")
        ours = {*REFERENCE_SYSTEMS, *(f"{kind}{bin}" for kind in ("", JOINED) for bin in self.bins)}
        if name := next((name for name in self.systems if name.strip().lower() in ours), None):
            raise ValueError(f"`systems` may not be called {name}: one of our models is")
        return self

    def named(self, bounds: Iterable[int]) -> list[Bin]:
        return [bins_up_to(self.bins)[bound] for bound in bounds]

    @property
    def tested(self) -> list[Bin]:
        return self.named(self.bins)

    @property
    def trained(self) -> list[Bin]:
        return self.named(self.train_bins or self.bins)

    @property
    def judged(self) -> list[int]:
        return [bin.high for bin in self.trained if bin.high not in (self.sparse_bins or [])]

    @property
    def middle(self) -> Bin:
        return self.trained[len(self.trained) // 2]

    @property
    def gap(self) -> list[Bin]:
        default = [self.trained[1 if len(self.trained) > 3 else 0], self.trained[-1]]
        return self.named(sorted(self.gap_bins)) if self.gap_bins else default

    def text(self, split: str, side: Side = "target", *bins: Bin) -> DatasetView:
        whole = DatasetView.of(Encoded.alone(self.corpus, self.subwords), split)
        return whole.only(InBins(side, bins)) if bins else whole
