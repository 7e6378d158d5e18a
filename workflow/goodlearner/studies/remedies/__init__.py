"""The studies that go beyond the thesis, and compare cures."""
