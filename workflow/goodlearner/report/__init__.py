"""Draws tables, figures and HTML pages from long-form rows."""
