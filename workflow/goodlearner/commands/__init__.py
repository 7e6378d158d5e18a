"""What each `goodlearner` command does, beyond running the pipeline."""
