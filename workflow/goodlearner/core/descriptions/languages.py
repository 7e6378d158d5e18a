"""A language under its standard name, however the config spells it."""

import re
from dataclasses import dataclass
from functools import cache

from goodlearner.core.descriptions.steps import Description

UNKNOWN_SCRIPT = "Zzzz"
# Some of these are also the codes of small languages, which no one who writes them means.
PRIVATE_CODES = {"src", "tgt", "trg", "source", "target", "ref", "hyp", "input", "output"}
OPUS_CODES = {"zhs": "zh-Hans", "zht": "zh-Hant", "ze_zh": "zh", "ze_en": "en", "zh_tw": "zh-Hant"}
WITHOUT_SPACES = {"Thai", "Khmr", "Laoo", "Mymr", "Tibt", "Lana", "Yiii", "Java", "Bali"}
HAN = {"Hans", "Hant", "Hani"}
TAG = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*")


@dataclass(frozen=True)
class Language(Description, kind="Language"):
    """A language code and an ISO 15924 script.

    Its `repr` enters the keys of records, so it must not change.
    """

    code: str
    script: str | None = None  # none under `text_edition: 1`, which takes a code as it is written

    @property
    def is_private(self) -> bool:
        return self.script == UNKNOWN_SCRIPT

    @property
    def bleu_tokenizer(self) -> str:
        if self.script is None:
            return "zh" if self.code.lower().replace("_", "-").split("-")[0] == "zh" else "13a"
        if self.code in ("ja", "ko"):
            return f"{self.code}-mecab"
        return "zh" if self.script in HAN else "char" if self.script in WITHOUT_SPACES else "13a"


@cache
def standard(language: "str | Language") -> Language:
    """Return the language and script that a code stands for: `ko`, `kor`, `ko_KR` and `kor_Hang` are all
    Korean.

    The training environments lack `langcodes`, so they are only ever given a `Language`.
    """
    if isinstance(language, Language):
        return language
    import langcodes

    tag = OPUS_CODES.get(language.lower(), language)
    if language.lower() in PRIVATE_CODES or not (
        TAG.fullmatch(tag) and langcodes.tag_is_valid(tag.replace("_", "-"))
    ):
        return Language(language, UNKNOWN_SCRIPT)
    found = langcodes.Language.get(tag).prefer_macrolanguage()
    script = found.maximize().script or "Latn"
    return Language(found.language or language, {"Hang": "Kore"}.get(script, script))
