"""Between sentences and words. Words are escaped, so that no text can pass for a marker."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any
from xml.sax.saxutils import escape, unescape

DOUBLE_AT, ESCAPED_DOUBLE_AT = "@@", "&#64;&#64;"
# Moses would part these, and could not join them again.
KEPT_WHOLE = [r"@@+", r"</?[a-z]+>", r"&#?\w+;", r"[\u200c\u200d]+", r"\b[OD]'[A-Z]\w+"]
INNER_APOSTROPHE = r"\w+(?:'\w+)+"
NEEDED_BY_THOSE = re.compile("[@<&\u200c\u200d']")  # far quicker to look for
SPLITS_APOSTROPHES = {"en", "fr", "it"}  # Moses has rules for these, and joins them again
MOST_PROTECTED = 1000  # in a sentence; sacremoses takes no more


class WordSplitter:
    """Moses normalisation and tokenisation, or else plain splitting at spaces."""

    def __init__(self, language: str, moses: bool) -> None:
        self.language, self.moses = language, moses
        patterns = KEPT_WHOLE if language in SPLITS_APOSTROPHES else [INNER_APOSTROPHE, *KEPT_WHOLE]
        self.kept_whole = re.compile("|".join(patterns))

    @cached_property
    def tools(self) -> tuple[Callable[[str], str], Any]:
        from goodlearner.corpora import moses  # sacremoses is slow to import

        return moses.normalizer(self.language), moses.tokenizer(self.language)

    @cached_property
    def detokenizer(self) -> Any:
        from sacremoses import MosesDetokenizer

        return MosesDetokenizer(self.language)

    def split(self, sentence: str) -> list[str]:
        if self.moses:
            normalize, tokenizer = self.tools
            sentence = normalize(sentence)
            found = len(self.kept_whole.findall(sentence)) if NEEDED_BY_THOSE.search(sentence) else 0
            protected = [f"(?-i:{self.kept_whole.pattern})"] if 0 < found <= MOST_PROTECTED else None
            escaped = tokenizer.tokenize(
                sentence, aggressive_dash_splits=True, return_str=True, protected_patterns=protected
            )
        else:
            escaped = escape(sentence)
        return escaped.replace(DOUBLE_AT, ESCAPED_DOUBLE_AT).split()

    def join(self, words: list[str]) -> str:
        words = [word.replace(ESCAPED_DOUBLE_AT, DOUBLE_AT) for word in words]
        return str(self.detokenizer.detokenize(words)) if self.moses else unescape(" ".join(words))
