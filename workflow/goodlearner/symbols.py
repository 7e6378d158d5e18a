"""The ids that every vocabulary starts with, as in fairseq."""

SPECIAL_SYMBOLS = ("<s>", "<pad>", "</s>", "<unk>")
BEGIN, PAD, END, UNKNOWN = range(4)
MOST_SUBWORDS = 1024  # in a sentence to translate; fairseq's limit on positions
