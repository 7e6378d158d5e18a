"""Steps, and where they are kept. It needs little beyond the standard library."""
