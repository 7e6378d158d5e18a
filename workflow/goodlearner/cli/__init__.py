"""The `goodlearner` command."""
