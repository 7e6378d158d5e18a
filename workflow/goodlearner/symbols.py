"""The ids that every vocabulary starts with, as in fairseq."""

SPECIAL_SYMBOLS = ("<s>", "<pad>", "</s>", "<unk>")
BEGIN, PAD, END, UNKNOWN = range(4)
