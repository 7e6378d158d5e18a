"""The fine-tuning itself, which runs in the environment that has transformers."""
