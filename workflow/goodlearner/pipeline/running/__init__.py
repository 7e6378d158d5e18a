"""What steers Snakemake, and what happens around its jobs."""
