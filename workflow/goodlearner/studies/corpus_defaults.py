"""The settings of a preset that suit only the preset's own corpus, and what takes their place for another."""

from typing import Any

from goodlearner.core.files import Json
from goodlearner.core.yaml_files import nested, overlaid, value_at
from goodlearner.studies.length_settings import NAMED_BINS

FOR_OTHER_CORPORA = "for_other_corpora"  # a preset's key; it has the changes for each section, by its path
LENGTH_SECTIONS = ("length", "second_opinion.length")


def has_other_text(path: str, preset: Json, overrides: Json) -> bool:
    """Tell whether the section at `path` reads another corpus than the preset's, or has other subwords."""
    own, merged = value_at(preset, path), value_at(overlaid(preset, overrides), path)
    if not isinstance(merged, dict):
        return False
    swept = overrides["sweep"] if isinstance(overrides.get("sweep"), dict) else {}
    return (
        merged.get("corpus") != own["corpus"]
        or as_text(merged.get("subwords")) != as_text(own["subwords"])
        or value_at(overrides, f"corpora.{own['corpus']}") is not None
        or any(key.startswith((f"{path}.corpus", f"{path}.subwords")) for key in swept)
    )


def as_text(subwords: Any) -> Any:
    """Turn the values of `subwords` into text, as the command line gives them, so that they can be
    compared.
    """
    return (
        {key: str(each).lower() for key, each in subwords.items()} if isinstance(subwords, dict) else subwords
    )


def fitted_preset(preset: Json, overrides: Json) -> Json:
    """Return the preset, less the values that the user's corpus or choice of bins has made pointless."""
    fitted = {key: value for key, value in preset.items() if key != FOR_OTHER_CORPORA}
    for path, changes in preset.get(FOR_OTHER_CORPORA, {}).items():
        if has_other_text(path, preset, overrides):
            fitted = overlaid(fitted, nested(path, changes))
    for path in LENGTH_SECTIONS:
        if isinstance(value_at(overrides, f"{path}.bins"), dict | str):  # they would name other bounds
            fitted = overlaid(fitted, nested(path, dict.fromkeys(NAMED_BINS)))
    return fitted
