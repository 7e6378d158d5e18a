"""Tells whether a new system is better than an old one, input by input."""
