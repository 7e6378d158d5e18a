"""The workers that run in the fairseq environment, on Python 3.10. Only training imports fairseq."""
