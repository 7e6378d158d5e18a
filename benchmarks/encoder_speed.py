"""The speed and the memory of `goodlearner lint` on English and German: `encoder_speed.py SOURCE OUTPUT`."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from goodlearner.probes.meaning.files import DEFAULT_ENCODER, encoder_folder
from goodlearner.probes.reading import lines_of

if __name__ == "__main__":
    source, output = sys.argv[1:]
    encoder_folder(DEFAULT_ENCODER)  # whose download is not timed
    print("encoder,lines,lines_a_minute,gigabytes")
    # The smaller comes first, since the memory is that of the largest process so far.
    for encoder in ("none", DEFAULT_ENCODER):
        with tempfile.TemporaryDirectory() as folder:
            given = ["--source", source, "--output", output, "--encoder", encoder, "--directory", folder]
            started = time.monotonic()
            subprocess.run(
                ["goodlearner", "lint", "--languages", "en", "de", *given], stdout=sys.stderr, check=True
            )
            minutes, lines = (time.monotonic() - started) / 60, len(lines_of(Path(source)))
        memory = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
        print(f"{encoder},{lines},{lines / minutes:.0f},{memory:.1f}")
