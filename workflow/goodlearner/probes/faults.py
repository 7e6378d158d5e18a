"""Every kind of fault that is reported, with what to do about it."""

from collections.abc import Sequence
from enum import Enum

NAMED_LINES = 6


class Fault(str, Enum):
    """The kinds of fault, the worst first. Their values stand in the CSV, JSON and JUnit files."""

    # A check finds these in one line.
    REFUSAL = "refusal"
    EMPTY = "empty"
    REPETITION = "repetition"
    PLACEHOLDER = "placeholder"
    TAG = "tag"
    UNTRANSLATED = "untranslated"
    LANGUAGE = "language"
    HALLUCINATION = "hallucination"
    OMISSION = "omission"
    NUMBER = "number"
    ADDRESS = "address"
    TERM = "term"
    ESCAPE = "escape"
    SPACING = "spacing"
    # A probe finds these over many inputs.
    UNRELATED = "unrelated"
    NEGATION = "negation"
    LENGTH_LIMIT = "length_limit"
    ADDITION = "addition"
    PASSAGE = "passage"
    QUALITY = "quality"
    NAME = "name"
    CHARACTER = "character"
    MEMORISATION = "memorisation"
    OTHER = "other"

    @property
    def rank(self) -> int:
        """Its place among the faults, from 0 for the worst. Nonsense throughout comes before all else."""
        return -1 if self is Fault.UNRELATED else list(Fault).index(self)

    @property
    def advice(self) -> str:
        return ADVICE.get(self, "")


# One such line is unusable or breaks a program, and the checks for these are seldom wrong.
SEVERE = (Fault.REFUSAL, Fault.EMPTY, Fault.REPETITION, Fault.PLACEHOLDER, Fault.TAG)

# The end of a sentence that begins "3 of 200 lines have".
SYMPTOMS = {
    Fault.REFUSAL: "a refusal or an error message in place of a translation",
    Fault.EMPTY: "no output at all",
    Fault.REPETITION: "an output that repeats itself",
    Fault.PLACEHOLDER: "a lost or changed placeholder",
    Fault.TAG: "a lost, changed or emptied tag",
    Fault.UNTRANSLATED: "the source given back untranslated",
    Fault.LANGUAGE: "an output in another language",
    Fault.HALLUCINATION: "an output that says what the source does not",
    Fault.OMISSION: "an output that leaves text out",
    Fault.NUMBER: "a lost or changed number",
    Fault.ADDRESS: "a lost or changed web or mail address",
    Fault.TERM: "a term that is not translated as the glossary says",
    Fault.ESCAPE: "escapes or garbled characters that the source does not have",
    Fault.SPACING: "a space before a full stop or a comma",
}

MASK_THEM = (
    "Replace them with tokens before translating and restore them afterwards, or use a tag-aware mode."
)
ADVICE = {
    Fault.REFUSAL: "Retry such lines, or send them to another system. Never let an error pass as text.",
    Fault.EMPTY: "Treat an empty output as an error, and retry that line.",
    Fault.REPETITION: "Decode with a beam or a repetition penalty, and retry outputs that are far too long.",
    Fault.PLACEHOLDER: MASK_THEM,
    Fault.TAG: MASK_THEM,
    Fault.UNTRANSLATED: "Check the prompt and the language codes, and whether an error returns the input.",
    Fault.LANGUAGE: "Check the prompt and the target language's code.",
    Fault.HALLUCINATION: "Have these lines read by a person. If they hold comments, tighten the prompt.",
    Fault.OMISSION: "Translate one sentence at a time, as `goodlearner translate --max-words` does.",
    Fault.NUMBER: "Have the numbers of these lines checked, or mask numbers before translating.",
    Fault.ADDRESS: MASK_THEM,
    Fault.TERM: "Give the system the glossary, or add the form that it uses as another row of the glossary.",
    Fault.ESCAPE: "Ask the service for plain text, and check that every step reads and writes UTF-8.",
    Fault.SPACING: "Detokenise the output.",
    Fault.UNRELATED: "Check that the lines are aligned, and that the prompt and the languages are right.",
    Fault.NEGATION: "Have these lines read by a person, since they may say the opposite of their sources.",
    Fault.LENGTH_LIMIT: "Split long inputs with `goodlearner translate --max-words`, or raise its limit.",
    Fault.ADDITION: "Tighten the prompt, or strip the added text. Very short inputs may need context.",
    Fault.PASSAGE: "Translate one sentence at a time, as `goodlearner translate --max-words` does.",
    Fault.QUALITY: "Read the examples to see what changed, and keep the better system.",
    Fault.NAME: "Mask unknown names before translating, or fine-tune with `goodlearner cure`.",
    Fault.CHARACTER: "Mask the characters that the tokeniser lacks, or use a model with byte fallback.",
    Fault.MEMORISATION: "Judge the system on text that is unlike its training data.",
}


def lines_with(symptom: str, numbers: Sequence[int], total: int) -> str:
    """Say how many of `total` lines have a symptom, and name the first of them."""
    named = ", ".join(map(str, sorted(numbers)[:NAMED_LINES])) + (", …" if len(numbers) > NAMED_LINES else "")
    have, lines = ("has", "line") if len(numbers) == 1 else ("have", "lines")
    return f"{len(numbers):,} of {total:,} lines {have} {symptom} ({lines} {named})."
