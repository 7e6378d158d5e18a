"""The look that all figures share."""

from math import log
from typing import Any

# Paul Tol's "muted" colours, which stay apart under colour blindness.
PALETTE = ["#332288", "#44AA99", "#DDAA33", "#CC6677", "#88CCEE", "#117733", "#882255", "#999933", "#AA4499"]
MARKERS = "os^Dv<>Ph"
VARIANTS: list[dict[str, Any]] = [{"linestyle": "-"}, {"linestyle": "--", "markerfacecolor": "white"}]
# Systems that the others are compared with are black in every figure.
REFERENCE_SYSTEMS = {"full", "baseline", "test", "none", "joint", "real"}
LIMIT_COLOUR = "#BB5566"
REFERENCE_LINES = {"length_ratio": 1.0, "bleu_change": 0.0, "entropy": log(2)}
LOGARITHMIC = {"length_ratio", "perplexity", "kl", "fisher"}
RANGES = {
    "accuracy": (-3, 103),
    "accuracy_last": (-3, 103),
    "selection": (-0.03, 1.03),
    "copy_accuracy": (-3, 103),
    "real_copy_accuracy": (-3, 103),
}
FLOOR = 0.2  # of a range; lines that all stay under it get a shorter axis, to be told apart
FROM_ZERO = {
    "bleu",
    "general_bleu",
    "chrf",
    "pairs",
    "share",
}  # a cut axis would make noise look like an effect
PANEL_INCHES = (3.9, 2.9)

SETTINGS: Any = {
    "axes.grid": True,
    "axes.axisbelow": True,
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

# ACL's style has columns of 7.7 cm, and a text width of 16 cm. Its body is Times, which STIX matches.
PRINT_INCHES = {"acl": 7.7 / 2.54, "acl-wide": 16 / 2.54}
PRINT_PANELS = {"acl": 2, "acl-wide": 4}  # the most, side by side
TALLEST_INCHES = 8.6
DASHES: list[Any] = [
    "-",
    (0, (4, 1.5)),
    (0, (1, 1)),
    (0, (5, 1, 1, 1)),
    (0, (2.2, 1)),
    (0, (4, 1, 1, 1, 1, 1)),
    (0, (8, 1.5)),
]
PRINT_SETTINGS: Any = SETTINGS | {
    "axes.labelpad": 2,
    "axes.linewidth": 0.6,
    "axes.titlepad": 3,
    "axes.titlesize": 8,
    "figure.constrained_layout.h_pad": 0.02,
    "figure.constrained_layout.w_pad": 0.02,
    "font.family": ["STIXGeneral", "DejaVu Serif"],
    "font.size": 8,
    "grid.linewidth": 0.5,
    "legend.columnspacing": 1.0,
    "legend.handlelength": 2.4,
    "legend.handletextpad": 0.4,
    "legend.labelspacing": 0.2,
    "legend.borderaxespad": 0.1,
    "lines.linewidth": 1.0,
    "lines.markersize": 3,
    "savefig.dpi": 300,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "xtick.major.pad": 2,
    "ytick.major.pad": 2,
    "xtick.major.size": 2,
    "ytick.major.size": 2,
}
