"""Tells each family of Hugging Face models which languages to translate between."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from goodlearner.core.descriptions.systems import HuggingFace, NamedLanguage
from goodlearner.core.errors import UserError
from goodlearner.core.files import Json
from goodlearner.core.translator import TEXT

CODE = re.compile(r"[a-z]{2,3}(_[A-Za-z]{2,4})?")
SCRIPT = re.compile(r"_[A-Z][a-z]{3}$")
SCRIPTS = {"Kore": "Hang"}  # as NLLB writes them
# NLLB and Marian name the standard variety of a macrolanguage.
VARIETIES = {"ara": "arb", "fas": "pes", "msa": "zsm", "lav": "lvs", "swa": "swh", "sqi": "als", "nor": "nob"}
VARIETIES |= {
    "mon": "khk",
    "nep": "npi",
    "uzb": "uzn",
    "aze": "azj",
    "fil": "tgl",
    "zho": "cmn",
    "pus": "pbt",
}
VARIETIES |= {"yid": "ydd", "kur": "kmr", "mlg": "plt", "orm": "gaz", "ori": "ory", "que": "quy"}


@dataclass
class LanguageSetup:
    prompt: str | None
    generation: Json = field(default_factory=dict)


def code_among(named_language: NamedLanguage, codes: Sequence[str]) -> str:
    script = SCRIPTS.get(str(named_language.language.script), named_language.language.script)
    own = [*named_language.codes, *(VARIETIES[each] for each in named_language.codes if each in VARIETIES)]
    exact = [named_language.written, *(f"{each}_{script}" for each in own), *own]
    # A region does not matter, but another script is another language.
    regional = [code for code in codes if code.partition("_")[0] in own and not SCRIPT.search(code)]
    found = [code for code in exact if code in codes] or regional
    if not found:
        raise UserError(
            f"the model has no language `{named_language.written}`. It has {', '.join(sorted(codes)):.600}"
        )
    return found[0]


def languages_of(system: HuggingFace) -> tuple[NamedLanguage, ...]:
    if not system.languages:
        raise UserError("this model must be told its languages. Give `--languages SOURCE TARGET`.")
    return system.languages


def language_ids(tokenizer: Any) -> dict[str, int]:
    """Return the id of each language code of an NLLB, M2M-100 or mBART tokeniser."""
    if not hasattr(tokenizer, "src_lang"):
        return {}
    if hasattr(tokenizer, "get_lang_id"):
        return {code: tokenizer.get_lang_id(code) for code in tokenizer.lang_code_to_token}
    codes = filter(CODE.fullmatch, map(str, tokenizer.all_special_tokens))
    return {code: tokenizer.convert_tokens_to_ids(code) for code in codes}


def set_up(system: HuggingFace, tokenizer: Any, config: Any) -> LanguageSetup:
    if ids := language_ids(tokenizer):
        tokenizer.src_lang, target = (code_among(each, list(ids)) for each in languages_of(system))
        tokenizer.tgt_lang = target
        starts_with_it = type(tokenizer).__name__ in ("MBartTokenizer", "MBartTokenizerFast")
        return LanguageSetup(
            system.prompt,
            {"decoder_start_token_id" if starts_with_it else "forced_bos_token_id": ids[target]},
        )
    if system.prompt:
        return LanguageSetup(system.prompt)
    if tags := [tag.strip("<>") for tag in getattr(tokenizer, "supported_language_codes", [])]:  # Marian's
        return LanguageSetup(f">>{code_among(languages_of(system)[1], tags)}<< {TEXT}")
    if config.is_encoder_decoder and "t5" not in config.model_type:
        return LanguageSetup(None)
    source, target = (each.english_name for each in languages_of(system))
    if config.is_encoder_decoder:
        return LanguageSetup(f"translate {source} to {target}: {TEXT}")
    return LanguageSetup(
        f"Translate this {source} text into {target}. Answer with the translation alone.\n\n{TEXT}"
    )
