"""Finds a language among the codes that a Hugging Face tokeniser has."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from goodlearner.core.descriptions.systems import NamedLanguage
from goodlearner.core.errors import UserError

CODE = r"[a-z]{2,3}(?:_[A-Za-z]{2,4})?"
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


def code_among(named_language: NamedLanguage, codes: Sequence[str]) -> str:
    """Return the code that stands for a language, or else for its standard variety in the same script."""
    script = SCRIPTS.get(str(named_language.language.script), named_language.language.script)
    own = [*named_language.codes, *(VARIETIES[each] for each in named_language.codes if each in VARIETIES)]
    exact = [
        named_language.written,
        named_language.tag.replace("-", "_"),
        *(f"{each}_{script}" for each in own),
        *own,
    ]
    # A region does not matter, but another script is another language.
    regional = [code for code in codes if code.partition("_")[0] in own and not SCRIPT.search(code)]
    found = [code for code in exact if code in codes] or regional
    if not found:
        raise UserError(
            f"the model has no language `{named_language.written}`. It has {', '.join(sorted(codes)):.600}"
        )
    return found[0]


def codes_in(tokens: Iterable[str], form: str) -> list[str]:
    """Return the language codes among some tokens, which have a `form` such as ">>{}<<"."""
    pattern = re.compile(re.escape(form).replace(re.escape("{}"), f"({CODE})"))
    return [found[1] for token in tokens if (found := pattern.fullmatch(token))]


def language_ids(tokenizer: Any) -> dict[str, int]:
    """Return the id of each language code of an NLLB, M2M-100, mBART or SeamlessM4T tokeniser."""
    if not hasattr(tokenizer, "src_lang"):
        return {}
    if hasattr(tokenizer, "get_lang_id"):
        return {code: tokenizer.get_lang_id(code) for code in tokenizer.lang_code_to_token}
    # A language that was added for fine-tuning is often not listed among the special tokens.
    tokens = [*map(str, tokenizer.all_special_tokens), *tokenizer.get_added_vocab()]
    for form in ("__{}__", "{}"):
        if codes := codes_in(tokens, form):
            return {code: tokenizer.convert_tokens_to_ids(form.format(code)) for code in codes}
    return {}
