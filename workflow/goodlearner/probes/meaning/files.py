"""Finds a sentence encoder's files in a folder, or downloads them from the Hugging Face hub."""

from pathlib import Path

from goodlearner.core.errors import UserError, note

CONFIG, TOKENIZER, WEIGHTS, CARD = "config.json", "tokenizer.json", "model.safetensors", "README.md"
NEEDED = (CONFIG, TOKENIZER, WEIGHTS)
DEFAULT_ENCODER, DEFAULT_SIZE = "sentence-transformers/LaBSE", "1.9 GB"
WAY_OUT = "Name another with `--encoder`, or do without one with `--encoder none`."


def downloaded(name: str) -> Path:
    """Return the folder of a model in the hub's cache. The network is used only if it is not there yet."""
    from huggingface_hub import constants, snapshot_download, try_to_load_from_cache

    try:
        cached = [try_to_load_from_cache(name, file) for file in NEEDED]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent
        size = f" ({DEFAULT_SIZE})" if name == DEFAULT_ENCODER else ""
        note(f"downloading the encoder {name}{size} into {constants.HF_HUB_CACHE}, once. {WAY_OUT}")
        return Path(snapshot_download(name, allow_patterns=[*NEEDED, CARD]))
    except Exception as error:  # the library's errors, and those of its HTTP client, share no base class
        cause = str(error).strip().partition("\n")[0]
        raise UserError(f"could not download the encoder {name}: {cause:.200} {WAY_OUT}") from None


def encoder_folder(name: str) -> Path:
    folder = Path(name).expanduser()
    if not folder.is_dir():
        if name.startswith((".", "/", "~")):
            raise UserError(f"there is no folder {folder} for the encoder")
        folder = downloaded(name)
    if lacking := [file for file in NEEDED if not (folder / file).exists()]:
        raise UserError(f"the encoder {name} has no {lacking[0]}. {WAY_OUT}")
    return folder


def stated_languages(folder: Path) -> list[str]:
    """Return the codes of the languages that a model's card lists, if it has a card that lists any."""
    from huggingface_hub import metadata_load

    metadata = metadata_load(folder / CARD) if (folder / CARD).exists() else None
    stated = (metadata or {}).get("language") or []
    # YAML reads a bare `no`, which is Norwegian, as false.
    codes = (
        "no" if each is False else str(each) for each in ([stated] if isinstance(stated, str) else stated)
    )
    return [code for code in codes if code != "multilingual"]
