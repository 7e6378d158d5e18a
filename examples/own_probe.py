"""A probe of your own: goodlearner probe SYSTEM --plugin own_probe.py --only emphasis ..."""

import random

from goodlearner.registry import Registry


def emphasis() -> type:
    from goodlearner.probes.kinds.copying import Keeping
    from goodlearner.probes.material import Trial

    class Emphasis(Keeping):
        title = "Markdown's emphasis"
        nouns = {"bold": "bold words"}  # by level

        def planted(self, level: str, trial: Trial, generator: random.Random) -> Trial:
            word = trial.text.split()[0]
            return Trial(trial.text.replace(word, f"**{word}**", 1), trial.lines, planted="**")

        def is_kept(self, trial: Trial, output: str) -> bool:
            return output.count("**") == 2

    return Emphasis


def register(registry: Registry) -> None:
    registry.add_probe("emphasis", emphasis)
