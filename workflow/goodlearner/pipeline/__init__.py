"""Connects the studies to Snakemake: it plans the targets of a config, runs their steps and draws them."""
