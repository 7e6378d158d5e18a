"""Prints an even sample of the probes' inputs for an English text: `probe_inputs.py TEXT COUNT`."""

import sys
from pathlib import Path

from goodlearner.probes.reading import read_test_set
from goodlearner.probes.suite import Suite
from goodlearner.probes.test_set import spread

LINES = 64

if __name__ == "__main__":
    probes = Suite(read_test_set(Path(sys.argv[1]), None, ("en", "de"), LINES)).probes().values()
    inputs = sorted(
        {trial.text for probe in probes for _, trial in probe.inputs()}, key=lambda each: (len(each), each)
    )
    print(*spread(inputs, int(sys.argv[2])), sep="\n")
