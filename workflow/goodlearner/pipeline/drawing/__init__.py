"""Draws the tables, the figures and the report from the steps' summaries."""
