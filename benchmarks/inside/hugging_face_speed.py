"""How fast `hf:` translates the probes' inputs, beside plain batched `generate`. It runs beside transformers.

    python benchmarks/inside/hugging_face_speed.py INPUTS MODEL...

INPUTS has English lines. The columns are the model, the way, the processor's seconds with the loading and any
conversion, and the number of outputs that equal `generate`'s, or begin it where a loop was stopped.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

from goodlearner.core.descriptions.languages import Language
from goodlearner.core.descriptions.systems import HuggingFace, NamedLanguage
from goodlearner.core.translator import Output
from goodlearner.probes.systems.in_transformers import generator, searches

LANGUAGES = (
    NamedLanguage("en", Language("en", "Latn"), "English", ("en", "eng")),
    NamedLanguage("de", Language("de", "Latn"), "German", ("de", "deu")),
)


def ours(model: str, lines: list[str], may_convert: bool) -> dict[int, Output]:
    return dict(generator.Generator(HuggingFace(model, LANGUAGES), "cpu", may_convert)(lines))


def plain(model: str, lines: list[str]) -> dict[int, Output]:
    """Translate in the same batches with transformers, and let each loop run to its cap."""
    with (
        patch.object(generator, "is_looping", lambda *_: False),
        patch.object(searches, "is_looping", lambda *_: False),
    ):
        return ours(model, lines, False)


WAYS: dict[str, Callable[[str, list[str]], dict[int, Output]]] = {
    "generate": plain,
    "transformers": lambda model, lines: ours(model, lines, False),
    "ctranslate2": lambda model, lines: ours(model, lines, True),
}


def main(inputs: str, *models: str) -> None:
    lines = Path(inputs).read_text(encoding="utf-8").splitlines()
    print("model,way,seconds,inputs,same")
    for model in models:
        expected: dict[int, Output] = {}
        for way, translate in WAYS.items():
            started = time.process_time()
            outputs = translate(model, lines)
            seconds, expected = time.process_time() - started, expected or outputs
            same = sum(
                expected[at].text == text
                or bool(cause and expected[at].text.startswith(text.rstrip("\ufffd ")))
                for at, (text, cause, *_) in outputs.items()
            )
            print(f"{model},{way},{seconds:.1f},{len(lines)},{same}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
