"""The penalties against catastrophic forgetting, fitted to our Transformer."""
