"""The tables and figures under a config, and how they get made."""
