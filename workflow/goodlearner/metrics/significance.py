"""sacrebleu's paired bootstrap test (Koehn, 2004), with its fixed seed and 1,000 resamples."""

from typing import Any

from sacrebleu.significance import PairedTest

from goodlearner.core.descriptions.languages import Language
from goodlearner.metrics.scored_text import MORE_REFERENCES, Scored
from goodlearner.metrics.scores import reference_streams, scorer


def bleu_p_value(system: Scored, baseline: Scored, language: str | Language) -> float:
    if system.score("bleu") == baseline.score("bleu"):  # sacrebleu can call no difference significant
        return 1.0
    outputs: Any = [("baseline", baseline["output"]), ("system", system["output"])]
    references: Any = reference_streams(baseline["target"], baseline.columns.get(MORE_REFERENCES, ()))
    test: Any = PairedTest(outputs, {"BLEU": scorer("bleu", language)}, references, test_type="bs")
    return float(test()[1]["BLEU"][1].p_value)
