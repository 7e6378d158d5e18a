"""The steps that train a model, and those that translate, score or export with one."""

from dataclasses import dataclass
from typing import Any, Literal

from goodlearner.core.descriptions.corpora import Corpus
from goodlearner.core.descriptions.data import DatasetView
from goodlearner.core.descriptions.routing import Routing
from goodlearner.core.descriptions.sources import File
from goodlearner.core.descriptions.steps import Description, Step, within

Checkpoint = Literal["best", "last"]
Precision = Literal["auto", "bf16", "fp32"]  # `auto` is bf16 where the hardware has instructions for it
Normalization = Literal["sent", "max"]
Penalty = Literal["orig", "stable"]
Positions = Literal["sinusoidal", "learned", "rotary", "alibi", "none", "offset"]
AnchoredPart = Literal["diagonal", "far_end", "remaining", "window", "label"]
UNSTABLE = "unstable"  # in the summaries of a model that was given up, and of its tests: the reason


@dataclass(frozen=True)
class MethodSpec(Description, kind="Method"):
    """Names a regulariser, a batch transform or a rewriter from the registry, with its options."""

    name: str
    code: str  # the hash of its plug-in, if it is not ours
    options: tuple[tuple[str, Any], ...]

    @classmethod
    def of(cls, name: str, code: str, options: dict[str, Any]) -> "MethodSpec":
        if others := [
            key for key, value in options.items() if not isinstance(value, str | int | float | None)
        ]:
            raise ValueError(f"`{name}.{others[0]}` must be a number, a text or a truth value")
        return cls(name, code, tuple(sorted(options.items())))


@dataclass(frozen=True, kw_only=True)
class Recipe(Description, kind="Recipe"):
    """A model's architecture and training hyperparameters. docs/keys.md explains each field."""

    width: int = within(gt=2, multiple_of=2)
    ffn_width: int = within(gt=0)
    heads: int = within(gt=0)
    layers: int = within(gt=0)
    pre_norm: bool = False
    scale_embedding: bool = True
    positions: str = "sinusoidal"  # a plug-in's is followed by @ and its hash, and likewise any options
    max_offset: int = within(ge=0, default=100)
    anchored_without: tuple[AnchoredPart, ...] = ()
    copying: bool = False
    dropout: float = within(ge=0, lt=1)
    label_smoothing: float = within(ge=0, lt=1)

    optimizer: Literal["adam", "sgd", "muon"] = "adam"
    learning_rate: float = within(gt=0)
    muon_rate: float = within(gt=0, default=0.02)
    muon_decay: float = within(ge=0, default=0.05)
    schedule: Literal["inverse_sqrt", "linear"] = "inverse_sqrt"
    warmup: int = within(gt=0)
    decay_share: float = within(gt=0, le=1, default=0.6)
    weight_decay: float = within(ge=0, default=1e-4)
    clip_norm: float = within(ge=0, default=1.0)
    batch_tokens: int = within(gt=1)
    batch_by: Literal["padded", "target"] = "padded"
    accumulate: int = within(gt=0, default=1)
    max_length: int = within(gt=0, default=1024)
    regularizers: tuple[MethodSpec, ...] = ()
    transforms: tuple[MethodSpec, ...] = ()

    updates: int | None = within(gt=0, default=None)
    epochs: int | None = within(gt=0, default=None)
    patience: int | None = within(gt=0, default=None)
    validate_every: int | None = within(gt=0, default=None)
    select_by: Literal["bleu", "chrf", "accuracy", "ter", "loss"] = "bleu"
    checkpoint: Checkpoint = "last"
    keep_best: int = within(gt=0, default=1)

    def __post_init__(self) -> None:
        if self.width % self.heads:
            raise ValueError(f"width {self.width} is not a multiple of heads {self.heads}")
        if not (self.updates or self.epochs or self.patience):
            raise ValueError("set updates, epochs or patience, or training never ends")
        if self.schedule == "linear" and not (self.updates or self.epochs):
            raise ValueError("a linear schedule needs updates or epochs. Set `schedule: inverse_sqrt`.")

    def validation_score(self, validation: dict[str, float]) -> float:
        """Return the score of one validation that `select_by` names, negated where lower is better."""
        return (
            -validation[self.select_by] if self.select_by in ("loss", "ter") else validation[self.select_by]
        )

    def tested_checkpoint_score(self, curve: list[dict[str, float]]) -> float:
        """Return the validation score of the checkpoint that is tested, from the model's validation curve."""
        return max(map(self.validation_score, curve if self.checkpoint == "best" else curve[-1:]))


@dataclass(frozen=True)
class Decoding(Description, kind="Decoding"):
    beam: int = within(gt=0, le=1000)
    length_penalty: float = 0.6
    max_length: int | None = within(gt=0, le=10_000, default=None)  # by default, above every reference
    steering: float = within(ge=0, default=0.0)  # towards the length that the source leads one to expect
    split: bool = False  # a source that is longer than most of those in training
    whole_names: bool = False  # an unknown name of the source, once begun, is finished


@dataclass(frozen=True)
class EwcSpec(Description, kind="Consolidation"):
    """The settings of an elastic weight consolidation (EWC) penalty (eq. 5.2, 5.10)."""

    fisher: "Fisher"
    strength: float  # λ
    normalization: Normalization = "sent"
    penalty: Penalty = "orig"
    earlier: tuple["Fisher", ...] = ()  # of the tasks before the parent's, for online EWC


@dataclass(frozen=True)
class ReplaySpec(Description, kind="Rehearsal"):
    """The settings of experience replay: a `share` of the old training pairs is trained on again."""

    texts: tuple[DatasetView, ...]
    share: float


@dataclass(frozen=True)
class FreezingSpec(Description, kind="Protection"):
    """Freezes the `share` of the heads and feed-forward modules that the old tasks used most."""

    fishers: tuple["Fisher", ...]
    share: float


@dataclass(frozen=True)
class InitFrom(Description, kind="Parent"):
    """The trained model that another is initialised from, and what keeps the child from forgetting it."""

    stored_names = {"ewc": "consolidation", "replay": "rehearsal", "freezing": "protection"}

    model: "Model"
    into: Literal["all", "encoder", "decoder"] = "all"  # a language model fills one stack's first layers
    continues: bool = False  # the optimiser and the schedule carry on, rather than being reset
    ewc: EwcSpec | None = None
    lm_weight: float = 0.0  # of the language-model loss through the inherited layers
    replay: ReplaySpec | None = None
    freezing: FreezingSpec | None = None

    @property
    def slug(self) -> str:
        origin = f"after-{common_slug(self.model.train)}" if self.into == "all" else self.into
        origin += f"-replay-{self.replay.share:g}" if self.replay else ""
        origin += f"-protected-{self.freezing.share:g}" if self.freezing else ""
        if ewc := self.ewc:
            return f"{origin}-ewc-{ewc.normalization}-{ewc.penalty}-{ewc.strength:g}"
        return f"{origin}-lm" if self.lm_weight else origin


def names_of_true(features: dict[str, Any]) -> list[str]:
    return [name for name, is_present in features.items() if is_present]


def common_slug(texts: tuple[DatasetView, ...]) -> str:
    """Join the datasets' names into one for a folder, using each word only once."""
    return "-".join(dict.fromkeys(word for text in texts for word in text.slug.split("-")))


@dataclass(frozen=True)
class Model(Step, kind="Model"):
    summary = "model.json"
    verb = "Training"
    environment = "fairseq"
    train: tuple[DatasetView, ...]
    valid: tuple[DatasetView, ...]
    recipe: Recipe
    seed: int
    parents: tuple[InitFrom, ...] = ()
    routing: Routing | None = None
    precision: Precision = "auto"

    is_learned = True

    @property
    def methods(self) -> list[str]:
        recipe, parents = self.recipe, self.parents
        own = [
            recipe.optimizer,
            recipe.positions,
            *(each.name for each in recipe.regularizers + recipe.transforms),
        ]
        if self.routing:
            own.append(self.routing.method)
        uses = {
            "parents": parents,
            "target_batches": recipe.batch_by == "target",
            "fp32": self.precision == "fp32",
            "bf16": self.precision == "bf16",
            "copying": recipe.copying,
            "ewc_under_sgd": recipe.optimizer == "sgd" and any(each.ewc for each in parents),
            "ties": recipe.select_by != "loss" and (recipe.checkpoint == "best" or recipe.keep_best > 1),
            "replay": any(each.replay for each in parents),
            "protection": any(each.freezing for each in parents),
        }
        return ["Model", *(f"Model.{each}" for each in [*own, *names_of_true(uses)])]

    @property
    def home(self) -> str:
        return "models"

    @property
    def slug(self) -> str:
        # Adding a setting that existing models have would rename their folders.
        new = names_of_true({"anchored": self.recipe.positions == "anchored", "copying": self.recipe.copying})
        return "-".join(
            [common_slug(self.train), *(part.slug for part in (*self.parents, self.routing) if part), *new]
        )


@dataclass(frozen=True)
class Fisher(Step, kind="Fisher"):
    """Estimates the diagonal of the empirical Fisher matrix at a model's chosen checkpoint (eq. 5.7)."""

    summary = "fisher.json"
    verb = "Estimating"
    environment = "fairseq"
    model: Model
    texts: tuple[DatasetView, ...]

    @property
    def home(self) -> str:
        return self.model.folder

    @property
    def slug(self) -> str:
        return "fisher"


@dataclass(frozen=True)
class Evaluation(Step, kind="Evaluation"):
    """Translates some named test sets with a model, and keeps each sentence's metric statistics."""

    summary = "scores.json"
    verb = "Testing"
    has_data_files = False
    environment = "fairseq"
    model: Model
    tests: tuple[tuple[str, DatasetView], ...]
    decoding: Decoding
    metrics: tuple[str, ...] = ("accuracy", "bleu", "chrf", "ter")
    # Besides "chosen", the one that the recipe names: "last", and "ensemble" of the best ones.
    checkpoints: tuple[str, ...] = ("chosen",)
    end_probabilities: bool = False
    # In place of an EM model's own choice of heads: "fixed", "oracle", or a subset's index.
    subset: str | int | None = None
    soft_masks: bool = False  # in place of a modular model's hard ones
    sentence_masks: bool = False  # keeps, for each sentence, how often each module was on
    pivot: str | None = None  # a language that a multilingual model translates through, in two searches

    def __post_init__(self) -> None:
        if self.pivot and not all(text.tagged for _, text in self.tests):
            raise ValueError("to translate through a `pivot`, the test sets need language tags")

    @property
    def methods(self) -> list[str]:
        decoding = self.decoding
        uses = {
            "lengths": decoding.steering or decoding.split,
            "whole_names": decoding.whole_names,
            "cap": decoding.max_length is None,
            "pivot": self.pivot,
            "sentence_masks": self.sentence_masks,
        }
        return ["Evaluation", *(f"Evaluation.{each}" for each in names_of_true(uses))]

    @property
    def home(self) -> str:
        return self.model.folder

    @property
    def slug(self) -> str:
        return "translations"


@dataclass(frozen=True)
class OutsideEvaluation(Step, kind="OutsideEvaluation"):
    """Scores another system's output file, with the same statistics as an `Evaluation` has."""

    summary = "outside.json"
    verb = "Scoring"
    has_data_files = False
    output: File
    test: DatasetView

    @property
    def slug(self) -> str:
        return f"{self.test.slug}-outside"


@dataclass(frozen=True)
class Comet(Step, kind="Comet"):
    """Scores an evaluation's translations with COMET. `scorers` pairs each metric's name with its model."""

    summary = "comet.json"
    verb = "Scoring"
    has_data_files = False
    environment = "comet"
    evaluation: Evaluation
    scorers: tuple[tuple[str, File | str], ...]

    @property
    def home(self) -> str:
        return self.evaluation.folder

    @property
    def slug(self) -> str:
        return "comet"


@dataclass(frozen=True)
class BackTranslated(Corpus, kind="BackTranslated"):
    """Monolingual training text, paired with a model's translations of it."""

    summary = "back_translation.json"
    verb = "Back-translating"
    environment = "fairseq"
    model: Model
    text: DatasetView
    decoding: Decoding


@dataclass(frozen=True)
class StreamTranslation(Step, kind="Translation"):
    """Translates standard input in one of a model's directions. It leaves no folder."""

    environment = "fairseq"
    model: Model
    direction: DatasetView
    decoding: Decoding
    checkpoint: str = "chosen"

    @property
    def slug(self) -> str:
        return "standard-input"


@dataclass(frozen=True)
class Export(Step, kind="Export"):
    """Writes a model for another toolkit into `destination`. It leaves no folder among the results."""

    environment = "fairseq"

    model: Model
    toolkit: Literal["fairseq", "ctranslate2"]
    destination: str
    checkpoint: str = "chosen"

    @property
    def slug(self) -> str:
        return "export"
