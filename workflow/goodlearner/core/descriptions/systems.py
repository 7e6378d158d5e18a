"""Descriptions of the translation systems that can be probed, ours and other people's."""

from dataclasses import dataclass

from goodlearner.core.descriptions.corpora import Corpus
from goodlearner.core.descriptions.data import DatasetView
from goodlearner.core.descriptions.languages import Language
from goodlearner.core.descriptions.models import Decoding, Model
from goodlearner.core.descriptions.steps import Description, Step, unhashed


@dataclass(frozen=True)
class NamedLanguage(Description, kind="Tongue"):
    """A language under all the names that a model or a prompt may need."""

    written: str  # as the user gave it
    language: Language
    english_name: str  # with any script or region of its tag, as in "Portuguese (Brazil)"
    codes: tuple[str, ...]  # of two and of three letters
    sample: str = unhashed("")  # some words in it
    tag: str = unhashed("")  # BCP 47, with a script or a region only if the user's code implies one
    chinese_name: str = unhashed("")


@dataclass(frozen=True)
class HuggingFace(Description, kind="HuggingFace"):
    """A Hugging Face model, given by its name on the hub or by its folder."""

    name: str
    languages: tuple[NamedLanguage, ...] = ()
    prompt: str | None = None
    beam: int | None = None  # by default the model's own
    remote_code: bool = False


@dataclass(frozen=True)
class HuggingFaceInference(Step, kind="Hosting"):
    """Runs a Hugging Face model in its own environment. It leaves no folder."""

    environment = "transformers"

    model: HuggingFace

    @property
    def slug(self) -> str:
        return "hugging-face"


@dataclass(frozen=True)
class HuggingFaceTuning(HuggingFaceInference, kind="Tuning"):
    """Fine-tunes a Hugging Face model on the examples in `work_directory`, a folder outside the results."""

    stored_names = {"work_directory": "workshop"}

    work_directory: str
    kept: tuple[HuggingFace, ...] = ()  # the same model in the other directions that it is to keep


@dataclass(frozen=True)
class OurModel(Description, kind="Ours"):
    """One of our models, in one of its directions."""

    model: Model
    direction: DatasetView
    decoding: Decoding
    checkpoint: str = "chosen"


@dataclass(frozen=True)
class Command(Description, kind="Command"):
    """A shell command that reads a line and writes a line."""

    command: str  # from a config, the variable that holds its text
    prompt: str | None = None
    version: str = unhashed("")  # under which its answers may be kept


@dataclass(frozen=True)
class Exchange(Description, kind="Exchange"):
    """A folder in which inputs wait for someone to translate them."""

    folder: str
    prompt: str | None = None


@dataclass(frozen=True)
class ChatEndpoint(Description, kind="ChatEndpoint"):
    """A model behind a server that speaks OpenAI's protocol."""

    model: str
    address: str  # from a config, the variable that holds it
    prompt: str
    version: str = unhashed("")  # under which its answers may be kept
    concurrency: int = unhashed(8)  # requests at once


System = OurModel | HuggingFace | Command | Exchange | ChatEndpoint


def is_outside(name: str) -> bool:
    """Tell whether the name that a user gave for a system means something other than one of our models."""
    return name.startswith(("hf:", "cmd:", "files:", "openai:", "output:"))


@dataclass(frozen=True)
class Probing(Step, kind="Probing"):
    """Runs the probes on one system, with a corpus's test split as the test set."""

    summary = "probes.json"
    verb = "Probing"
    has_data_files = False
    is_learned = True

    corpus: Corpus
    system: System
    version: str  # changes with the weights or the answers behind the system
    probes: tuple[str, ...]
    limit: int | None
    seed: int
    name: str = unhashed("")
    added: tuple[tuple[str, str], ...] = ()  # the probes that are a plug-in's, each with its hash
    encoder: str = "none"  # that checks the meaning

    @property
    def is_volatile(self) -> bool:
        return not isinstance(self.system, OurModel)

    @property
    def takes_gpu(self) -> bool:
        return isinstance(self.system, OurModel | HuggingFace)

    @property
    def slug(self) -> str:
        return f"{self.corpus.name}-probes"
