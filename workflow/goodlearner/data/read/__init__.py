"""Readers for each format of corpus. They all yield rows, with a sentence for each language."""
