"""Tokenisation and subwords: turns sentences into ids, and ids back into sentences."""
