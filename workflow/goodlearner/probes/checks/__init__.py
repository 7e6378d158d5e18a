"""The checks of one output against its source, which `lint`, `probe`, `compare` and `cure` all share."""
