"""Selects or derives the lines that a model reads: length bins, similarity filters and substituted names."""
