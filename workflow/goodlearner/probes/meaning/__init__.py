"""Compares texts by their meaning, with a multilingual sentence encoder."""
