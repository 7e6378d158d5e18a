"""What must be done, and what it will cost. Nothing here knows Snakemake."""
