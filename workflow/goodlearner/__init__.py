"""Regenerates the tables and figures of Variš (2022)."""

__version__ = "0.1.0"

# The version of results folders and checkpoints. Every earlier one must stay readable.
FORMAT = 3
