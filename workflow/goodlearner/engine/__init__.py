"""Training and decoding: the code that runs beside PyTorch, on Python 3.10 or newer.

Only the subpackage `fairseq` needs fairseq.
"""
