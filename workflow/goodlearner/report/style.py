"""The look that all figures share."""

from math import log
from typing import Any

# Paul Tol's "muted" colours, which stay apart under colour blindness.
PALETTE = ["#332288", "#44AA99", "#DDAA33", "#CC6677", "#88CCEE", "#117733", "#882255", "#999933", "#AA4499"]
MARKERS = "os^Dv<>Ph"
VARIANTS: list[dict[str, Any]] = [{"linestyle": "-"}, {"linestyle": "--", "markerfacecolor": "white"}]
# Systems that the others are compared with are black in every figure.
REFERENCE_SYSTEMS = {"full", "baseline", "test"}
REFERENCE_LINES = {"length_ratio": 1.0, "entropy": log(2)}
LOGARITHMIC = {"length_ratio", "perplexity", "kl", "fisher"}
RANGES = {"accuracy": (-3, 103), "accuracy_last": (-3, 103), "selection": (-0.03, 1.03)}
FROM_ZERO = {"bleu", "chrf", "pairs", "share"}  # a cut axis would make noise look like an effect
PANEL_INCHES = (3.9, 2.9)

SETTINGS: Any = {
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 9,
    "figure.constrained_layout.use": True,
    "font.size": 9,
    "grid.color": "#E8E8E8",
    "legend.frameon": False,
    "lines.linewidth": 1.5,
    "lines.markersize": 4,
    "pdf.fonttype": 42,
    "savefig.dpi": 160,
    "text.parse_math": False,  # users' names may hold dollar signs
}
