"""Descriptions of the pipeline's steps, and the results folder in which their outputs are kept."""
