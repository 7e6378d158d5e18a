"""The transforms and regularisers that a recipe can name."""
