"""What keys and metrics are called in every table and figure, and how their values are written."""

LABELS = {
    "accuracy": "Accuracy (%)",
    "bleu": "BLEU",
    "ceiling_bleu": "BLEU of a perfect model",
    "near_duplicates": "With a near-duplicate in training (%)",
    "chrf": "chrF",
    "comet": "COMET",
    "comet_qe": "COMET-QE",
    "copy_accuracy": "Names copied (%)",
    "end_probability": "P(end of sentence)",
    "entropy": "Selection entropy (nats)",
    "mutual_information": "I(task; mask) (nats)",
    "selection": "Share of active modules",
    "task_entropy": "H(task | mask) (nats)",
    "fisher": "Fisher value",
    "kl": "KL divergence (nats)",
    "lambda": "λ",
    "length_ratio": "Output / reference length",
    "perplexity": "Validation perplexity",
    "seconds": "Training time (s)",
    "removed": "Pairs removed",
    "ter": "TER",
    "test_bin": "Test bin",
    "train_bin": "Trained on",
}
DECIMALS = {"comet": 4, "comet_qe": 4, "length_ratio": 2}
COUNTS = {"pairs", "tokens", "sentences", "source_tokens", "target_tokens", "very_good", "good", "bad"}
COUNTS |= {"beyond_last_bin", "minimum", "lower_quartile", "median", "upper_quartile", "maximum"}


def label(name: str, overrides: dict[str, str] | None = None) -> str:
    if name.endswith("_last"):
        return f"{label(name.removesuffix('_last'), overrides)}, last"
    return (LABELS | (overrides or {})).get(name, name.replace("_", " ").capitalize())


def number(value: float, metric: str) -> str:
    return (
        f"{value:,.0f}"
        if metric in COUNTS or metric.startswith("bin_")
        else f"{value:.{DECIMALS.get(metric, 1)}f}"
    )
