"""What picks or derives the lines that a model reads."""
