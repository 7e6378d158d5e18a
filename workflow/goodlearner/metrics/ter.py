"""sacrebleu's TER, with the same statistics in a fraction of the time.

Most of that time goes into an edit distance in pure Python, which is computed for every candidate shift and
searches only near the diagonal. The true Levenshtein distance is never higher, and is quick to find.
So it ranks the candidates here, and sacrebleu's own distance only has to confirm the winner.
"""

from typing import Any

from rapidfuzz.distance import Levenshtein
from sacrebleu import metrics
from sacrebleu.metrics.lib_ter import _MAX_SHIFT_CANDIDATES, BeamEditDistance, _shift


def edit_count(hypothesis: list[str], reference: list[str]) -> int:
    """Return the shifts, insertions, deletions and substitutions that turn `hypothesis` into `reference`."""
    if not reference:
        return len(hypothesis)
    exact, shifts, candidates = BeamEditDistance(reference), 0, 0

    def optimistic(words: list[str]) -> tuple[int, str]:
        """Return a lower bound of the edit distance.

        Only the unshifted hypothesis needs its alignment too.
        """
        return (distance, alignment) if words is hypothesis else (Levenshtein.distance(words, reference), "")

    distance, alignment = exact(hypothesis)
    while True:
        gain, shifted, checked = _shift(hypothesis, reference, optimistic, candidates)
        if checked >= _MAX_SHIFT_CANDIDATES or gain <= 0:
            return shifts + int(distance)
        if (found := exact(shifted))[0] != distance - gain:
            gain, shifted, _ = _shift(hypothesis, reference, exact, candidates)
            if gain <= 0:
                return shifts + int(distance)
            found = exact(shifted)
        hypothesis, (distance, alignment), shifts, candidates = shifted, found, shifts + 1, checked


class TER(metrics.TER):
    def _compute_segment_statistics(self, hypothesis: str, ref_kwargs: dict[str, Any]) -> list[int | float]:
        references = ref_kwargs["ref_words"]
        edits = min(edit_count(hypothesis.split(), reference) for reference in references)
        return [edits, sum(map(len, references)) / len(references)]
