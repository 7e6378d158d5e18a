"""Loads a Hugging Face model or a PEFT adapter whole, or says why it cannot."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from goodlearner.core.descriptions.systems import HuggingFace
from goodlearner.core.errors import UserError
from goodlearner.core.files import read_json
from goodlearner.core.storage import checksum, files_in
from goodlearner.core.translator import ADAPTER
from goodlearner.probes.systems.in_transformers.segmentation import with_its_own_algorithm

EMBEDDINGS = re.compile(r"\b(shared|embed_tokens|wte|lm_head)\b")


@contextmanager
def explained(what: str = "could not load the model.") -> Iterator[None]:
    """Turn whatever transformers raises at a model's files into a message."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # its libraries' errors share no base class
        if "trust_remote_code" in str(error):
            raise UserError(
                "the model needs code of its own. If you trust it, give `--trust-remote-code`."
            ) from None
        raise UserError(f"{what} {' '.join(str(error).split()):.400}") from None


def file_of(name: str, file: str) -> Path | None:
    """Return the path of one of a model's files, in its folder or from the hub, or None if it has none."""
    from huggingface_hub import hf_hub_download

    if Path(name).is_dir():
        return Path(name, file) if Path(name, file).exists() else None
    with suppress(OSError, ValueError):
        return Path(hf_hub_download(name, file))
    return None


def base_of(name: str) -> str:
    """Return the name of the model that an adapter changes. Any other model is its own base."""
    adapter = file_of(name, ADAPTER)
    return str(read_json(adapter)["base_model_name_or_path"]) if adapter else name


def ancestors_of(name: str) -> list[str]:
    """Return the names of the models that an adapter or a model card says this one was made from."""
    from huggingface_hub import metadata_load

    stated: Any = []
    if card := file_of(name, "README.md"):
        with suppress(Exception):  # a card is free text, and nothing rests on it alone
            stated = (metadata_load(card) or {}).get("base_model") or []
    return [base_of(name), *map(str, stated if isinstance(stated, list) else [stated])]


def version_of(name: str) -> list[str]:
    """Return a folder's checksums, or the commit that a name on the hub stands for now."""
    if Path(name).is_dir():
        return [checksum(path) for path in files_in(Path(name))]
    if found := file_of(name, "config.json") or file_of(name, ADAPTER):
        return [found.parent.name]
    raise UserError(f"there is no folder `{name}`, and the hub did not give a model of that name")


def tokenizer_of(name: str, trust: bool) -> Any:
    from transformers import AutoTokenizer, TokenizersBackend

    try:
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=trust)
    except TypeError:  # a class of unigram models, such as T5's, cannot read BPE from a tokenizer.json
        if not ((file := file_of(name, "tokenizer.json")) and read_json(file)["model"].get("type") == "BPE"):
            raise
        return TokenizersBackend.from_pretrained(name)
    return with_its_own_algorithm(tokenizer)


def config_and_tokenizer(system: HuggingFace) -> tuple[Any, Any]:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    base, trust = base_of(system.name), system.remote_code
    has_own_tokenizer = base == system.name or file_of(system.name, "tokenizer_config.json")
    with explained():
        config = transformers.AutoConfig.from_pretrained(base, trust_remote_code=trust)
        return config, tokenizer_of(system.name if has_own_tokenizer else base, trust)


def vocabulary_size_of(adapter: str) -> int | None:
    """Return the number of rows of the embeddings that an adapter holds, as it does if it added tokens."""
    import peft

    weights = peft.load_peft_weights(adapter, "cpu")
    whole = (each for name, each in weights.items() if EMBEDDINGS.search(name) and "lora_" not in name)
    return max((len(each) for each in whole if each.dim() == 2), default=None)


def with_adapter(model: Any, name: str) -> Any:
    import peft

    with explained(), warnings.catch_warnings():
        warnings.filterwarnings("error", "Found missing adapter keys")
        if (rows := vocabulary_size_of(name)) and rows != len(model.get_input_embeddings().weight):
            model.resize_token_embeddings(rows, mean_resizing=False)
        adapted = peft.PeftModel.from_pretrained(model, name)
    return adapted if adapted.active_peft_config.is_prompt_learning else adapted.merge_and_unload()


def kind_of(config: Any) -> Any:
    from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM

    return AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM


def model_of(system: HuggingFace, config: Any, **options: Any) -> Any:
    """Load a model, and refuse it if weights are missing, which transformers would fill with random ones."""
    base = base_of(system.name)
    with explained():
        model, report = kind_of(config).from_pretrained(
            base, trust_remote_code=system.remote_code, output_loading_info=True, **options
        )
    if missing := sorted(report["missing_keys"]):
        others = sorted(report["unexpected_keys"])
        hint = f" It has {len(others)} others, such as {others[0]}." if others else ""
        raise UserError(
            f"{len(missing)} weights are missing from the checkpoint, such as {missing[0]}.{hint}"
        )
    return model if base == system.name else with_adapter(model, system.name)
