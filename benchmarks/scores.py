"""Our scores of an output that has official ones: `scores.py OUTPUT REFERENCE LANGUAGE`."""

import sys
from pathlib import Path

from goodlearner.metrics.scores import score, sentence_statistics
from goodlearner.probes.reading import lines_of

if __name__ == "__main__":
    outputs, references = (lines_of(Path(name)) for name in sys.argv[1:3])
    print("metric,value")
    for metric in ("bleu", "chrf"):
        statistics = sentence_statistics(metric, outputs, references, sys.argv[3])
        print(f"{metric},{score(metric, statistics.rows):.6f}")
