"""The part that runs beside transformers."""
