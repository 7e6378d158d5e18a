"""Scores, and their intervals."""
