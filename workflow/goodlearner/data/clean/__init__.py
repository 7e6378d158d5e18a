"""Cleans a corpus and splits it, so that no test sentence leaks into training."""
