"""The experiments, as descriptions. A module's name is its section of the config, and it defines `STUDY`."""
