"""What runs beside transformers."""
