"""Data preparation: reading, cleaning, splitting, tokenising, encoding and filtering corpora."""
