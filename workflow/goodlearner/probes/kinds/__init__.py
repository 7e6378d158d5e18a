"""Our probes, one class each."""
