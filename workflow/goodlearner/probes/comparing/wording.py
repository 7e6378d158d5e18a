"""Puts a change between two systems into plain words."""

from goodlearner.metrics.bootstrap import interval
from goodlearner.probes.base import Probe
from goodlearner.probes.comparing.changes import Change
from goodlearner.probes.faults import Fault
from goodlearner.probes.kinds.copying import Keeping
from goodlearner.probes.kinds.translation import RATES

MEASURES = {
    "chrf": "chrF",
    "meaning": "the match of its meaning with the references'",
    "precision": "the percentage of its text that the references have too",
    "length_ratio": "its length, as a multiple of the expected one,",
    "kept": "the percentage that is kept",
    "copy_accuracy": "the percentage that is copied",
} | {metric: f"the percentage of lines with {rate.symptom}" for metric, rate in RATES.items()}
HEADLINES = {
    Fault.QUALITY: "It translates worse",
    Fault.OMISSION: "It leaves more text out",
    Fault.ADDITION: "It adds more text",
}


def shown(value: float, metric: str, sign: str = "") -> str:
    return f"{value:{sign}.{2 if metric.endswith('ratio') else 1}f}"


def with_interval(change: Change) -> str:
    values = change.difference[0], *interval(change.difference)
    return "{} [{}, {}]".format(*(shown(each, change.metric, "+") for each in values))


def described(change: Change, probe: Probe) -> str:
    old, new = (shown(sample[0], change.metric) for sample in (change.old, change.new))
    measure = MEASURES.get(change.metric, f"`{change.metric}`")
    return f"{probe.place(change.level)}, {measure} goes from {old} to {new}, by {with_interval(change)}"


def fault_of(change: Change, probe: Probe) -> Fault:
    """Return the fault that a change for the worse points to."""
    if change.metric in RATES:
        return RATES[change.metric].fault
    if change.metric == "length_ratio":
        return Fault.OMISSION if change.difference[0] < 0 else Fault.ADDITION
    if isinstance(probe, Keeping):
        return probe.fault
    return Fault.NAME if change.metric == "copy_accuracy" else Fault.QUALITY


def as_a_regression(change: Change, probe: Probe) -> str:
    headline = (
        "It is worse" if change.metric in RATES else HEADLINES.get(fault_of(change, probe), "It loses more")
    )
    return f"{headline}: {described(change, probe)}."
