"""The project's own published results: what they are, the statistics behind them, and their check."""
