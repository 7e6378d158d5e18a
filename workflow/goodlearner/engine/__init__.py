"""The workers that run beside PyTorch, on Python 3.10 or newer. Only one updater needs fairseq."""
