"""Translation with Hugging Face models, which runs in the environment that has transformers."""
