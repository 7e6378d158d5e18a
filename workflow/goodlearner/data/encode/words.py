"""Tokenises sentences into words, and detokenises them.

Words are escaped, so no text can pass for a marker.
"""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any
from xml.sax.saxutils import escape, unescape

from goodlearner.core.descriptions.corpora import Subwords
from goodlearner.core.descriptions.languages import Language, standard
from goodlearner.core.lines import tidy
from goodlearner.data.encode import glue

DOUBLE_AT, ESCAPED_DOUBLE_AT = "@@", "&#64;&#64;"
ESCAPED_AT = "&#64;"
# Moses would part these, and could not join them again.
KEPT_WHOLE = [r"@@+", r"</?[a-z]+>", r"&#?\w+;", r"[\u200c\u200d]+", r"\b[OD]'[A-Z]\w+"]
INNER_APOSTROPHE = r"\w+(?:'\w+)+"
NEEDED_BY_THOSE = re.compile("[@<&\u200c\u200d']")  # far quicker to look for
SPLITS_APOSTROPHES = {"en", "fr", "it"}  # Moses has rules for these, and joins them again
MOST_PROTECTED = 1000  # in a sentence; sacremoses takes no more
WITHOUT_RULES = "ko"  # sacremoses joins this language by the common rules alone, and keeps its spaces


def words_in(line: str) -> list[str]:
    """Split a line at plain spaces. Any other kind of space is part of a word."""
    return line.split(" ") if line else []


class WordSplitter:
    """A tokeniser and detokeniser: Moses, or else plain splitting at spaces.

    Under `text_edition: 1`, Moses also normalises punctuation, and nothing marks where it parts tokens.
    """

    def __init__(self, language: str | Language, moses: bool, exact: bool = False) -> None:
        """Set the splitter up. `exact` words are not escaped, which suits subwords that have no markers."""
        spoken = standard(language)
        self.language, self.moses, self.exact = spoken.code, moses, exact
        self.keeps_spacing = spoken.script is not None
        patterns = KEPT_WHOLE if self.language in SPLITS_APOSTROPHES else [INNER_APOSTROPHE, *KEPT_WHOLE]
        self.kept_whole = re.compile("|".join(patterns))

    @cached_property
    def tools(self) -> tuple[Callable[[str], str], Any]:
        from goodlearner.data.encode import moses  # sacremoses is slow to import

        if self.keeps_spacing:
            return str.strip, moses.with_marks_as_letters(moses.tokenizer(self.language))
        return moses.normalizer(self.language), moses.tokenizer(self.language)

    @cached_property
    def detokenizer(self) -> Any:
        from sacremoses import MosesDetokenizer

        has_sound_rules = self.language in SPLITS_APOSTROPHES or not self.keeps_spacing
        return MosesDetokenizer(self.language if has_sound_rules else WITHOUT_RULES)

    def moses_tokens(self, sentence: str) -> list[str]:
        normalize, tokenizer = self.tools
        sentence = normalize(sentence)
        found = len(self.kept_whole.findall(sentence)) if NEEDED_BY_THOSE.search(sentence) else 0
        protected = [f"(?-i:{self.kept_whole.pattern})"] if 0 < found <= MOST_PROTECTED else None
        escaped = tokenizer.tokenize(
            sentence, aggressive_dash_splits=True, return_str=True, protected_patterns=protected
        )
        if not self.keeps_spacing:
            return list(escaped.split())
        tokens = glue.marked(escaped.replace(glue.GLUE, glue.ESCAPED_GLUE).split(), sentence, self.unescaped)
        return [token.replace("@", ESCAPED_AT) if DOUBLE_AT in token else token for token in tokens]

    def unescaped(self, token: str) -> str:
        return (
            self.detokenizer.unescape_xml(token.replace(glue.ESCAPED_GLUE, glue.GLUE))
            if "&" in token
            else token
        )

    def split(self, sentence: str) -> list[str]:
        if self.exact:
            return words_in(sentence)
        escaped = " ".join(self.moses_tokens(sentence)) if self.moses else escape(sentence)
        return escaped.replace(DOUBLE_AT, ESCAPED_DOUBLE_AT).split()

    def join(self, words: list[str]) -> str:
        if self.exact:
            return tidy(" ".join(words))
        if self.moses and self.keeps_spacing:
            return self.joined_by_marks(words)
        words = [word.replace(ESCAPED_DOUBLE_AT, DOUBLE_AT) for word in words]
        if not self.moses:
            return unescape(" ".join(words))
        try:
            return str(self.detokenizer.detokenize(words))
        except TypeError:  # sacremoses's rule for Czech -li and -mail
            return str(type(self.detokenizer)(WITHOUT_RULES).detokenize(words))

    def joined_by_marks(self, words: list[str]) -> str:
        # One character stands in for each mark that is text, until the real marks are gone.
        words = [glue.with_hyphens_marked(word).replace(ESCAPED_AT, "\0") for word in words]
        text = self.detokenizer.detokenize([word.replace(glue.ESCAPED_GLUE, "\1") for word in words])
        return glue.glued(text).replace("\0", "@").replace("\1", glue.GLUE)


def splitter_for(language: Language, subwords: Subwords) -> WordSplitter:
    return WordSplitter(language, subwords.moses, subwords.takes_exact_words)
