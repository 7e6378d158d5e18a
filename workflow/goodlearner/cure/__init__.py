"""Fine-tunes a Hugging Face model against the faults that the probes find in it."""
