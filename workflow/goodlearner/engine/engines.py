"""Chooses the class that makes the updates, by the config's `engine`."""

from goodlearner.engine.updaters import TorchUpdater, Updater


def updater_of(engine: str) -> type[Updater]:
    if engine == "torch":
        return TorchUpdater
    from goodlearner.engine.fairseq.trainer import FairseqUpdater  # which imports fairseq

    return FairseqUpdater
