"""The jobs that translate with a trained model."""
