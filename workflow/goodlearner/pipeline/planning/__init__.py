"""Works out which steps a request needs, and what they will cost. Nothing here imports Snakemake."""
