"""What keys and metrics are called in every table and figure, and how their values are written."""

import re

LABELS = {
    "accuracy": "Accuracy (%)",
    "bleu": "BLEU",
    "bleu_change": "BLEU minus the baseline's",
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
    "real_copy_accuracy": "Real names copied (%)",
    "general_bleu": "BLEU on the ordinary test set",
    "e_step_every": "Updates between E steps",
    "training_seconds": "Training (s)",
    "search_seconds": "Search (s)",
    "memory": "Memory (% of the model)",
    "old_data": "Old data kept (%)",
    "old": "Old task",
    "new": "New task",
    "controller": "Controller",
    "sampling": "Samples",
    "blocks": "Modular blocks",
    "normalization": "Fisher values",
}
# Words for the values of keys. Under "" are those that mean the same everywhere.
WORDS = {
    "": {"lm": "Language model", "ewc": "EWC"},
    "train_bin": {"full": "All lengths"},
    "method": {
        "random": "Random",
        "lm_per_token": "Language model, per token",
        "tfidf": "TF-IDF",
        "test": "Test set",
        "none": "Plain fine-tuning",
        "joint": "Joint training",
        "l2": "L2",
        "synaptic_intelligence": "Synaptic intelligence",
        "distillation": "Distillation",
        "replay": "Replay",
        "ewc_replay": "EWC with replay",
        "modules": "Protected modules",
    },
    "remedy": {
        "none": "None",
        "anchored": "Anchored positions",
        "joined_and_cut": "Joined and cut pairs",
        "steered": "Steered search",
        "split": "Split input",
        "combined": "Combined",
        "subword_dropout": "Subword dropout",
        "made_up_names": "Made-up names",
        "copying": "Copy mechanism",
        "whole_names": "Whole names in the search",
        "source": "The source itself",
    },
    "system": {
        "lm": "LM loss",
        "unregularized": "No regulariser",
        "baseline": "Baseline",
        "back-translation": "Back-translation",
    },
    "pairs_used": {
        "short": "Short, as they are",
        "joined": "Short, joined into long ones",
        "real": "Real long ones",
    },
    "threshold": {"baseline": "No limit"},
    "normalization": {"sent": "Mean Fisher", "max": "Max-normalised Fisher"},
    "penalty": {"orig": "original penalty", "stable": "stable penalty"},
    "test_set": {"ab": "a–b, the old", "cd": "c–d, the new"},
    "blocks": {"full": "All", "ffn": "Feed-forward", "attn": "Attention", "baseline": "None"},
    "controller": {"tok": "per token", "seq": "per sequence"},
    "block_type": {
        "encoder_attn": "Encoder attention",
        "encoder_ffn": "Encoder feed-forward",
        "decoder_attn": "Decoder attention",
        "enc_dec_attn": "Cross-attention",
        "decoder_ffn": "Decoder feed-forward",
    },
    "positions": {
        "sinusoidal": "Sinusoidal",
        "learned": "Learned",
        "rotary": "Rotary",
        "alibi": "ALiBi",
        "none": "None",
        "offset": "Random offset",
        "anchored": "Anchored",
    },
}
PATTERNS = {
    r"concat(\d+)": "{}, joined",
    r"(.+)_control": "{}, random control",
    r"anchored_without_(.+)": "Without {}",
    r"combined_without_(.+)": "{}, left out",
}
DECIMALS = {"comet": 4, "comet_qe": 4, "length_ratio": 2}
COUNTS = {"pairs", "tokens", "sentences", "source_tokens", "target_tokens", "very_good", "good", "bad"}
COUNTS |= {"beyond_last_bin", "minimum", "lower_quartile", "median", "upper_quartile", "maximum"}


def label(name: str, overrides: dict[str, str] | None = None) -> str:
    if name.endswith("_last"):
        return f"{label(name.removesuffix('_last'), overrides)}, last"
    return (LABELS | (overrides or {})).get(name, name.rpartition(".")[2].replace("_", " ").capitalize())


def words_for(key: str, value: str) -> str:
    """Return the words for a value of a key. A user's own names stay as they are."""
    if known := WORDS.get(key, {}).get(value) or (key in WORDS and WORDS[""].get(value)):
        return known
    for pattern, words in PATTERNS.items():
        if key in WORDS and (found := re.fullmatch(pattern, value)):
            return words.format(words_for(key, found[1]).replace("_", " "))
    return value


def is_count(metric: str) -> bool:
    return metric in COUNTS or metric.startswith("bin_")


def number(value: float, metric: str) -> str:
    if metric == "strength":
        return f"{value:g}"
    return f"{value:,.0f}" if is_count(metric) else f"{value:z.{DECIMALS.get(metric, 1)}f}"
