"""Tells Snakemake of the outdated files that it cannot see by itself.

Snakemake reruns a job for a missing output, a newer input or a changed parameter. It never looks inside an
output, so it misses a damaged file. And it compares parameters only with its own records, which a copied
results folder lacks. A notice is a small file that gives the reason, and is then the job's newest input.
"""

from datetime import datetime
from pathlib import Path

from snakemake.io import ancient

from goodlearner.core.files import short_hash

FOLDER = Path(".snakemake/goodlearner/notices")


def notice(output: str | Path, reason: str) -> list[str]:
    """Return the input that makes Snakemake renew `output`, if there is a `reason`."""
    path = FOLDER / f"{Path(output).stem}-{short_hash(str(output))}.txt"
    if not reason:
        # An old notice stays an input, or Snakemake would report that the set of inputs has changed.
        return [ancient(str(path))] if path.exists() else []
    FOLDER.mkdir(parents=True, exist_ok=True)
    # The time makes the text new, since Snakemake passes over a newer input whose content it has seen.
    path.write_text(f"{datetime.now().isoformat()} {output}: {reason}\n", encoding="utf-8")
    return [str(path)]
