# For a workflow that uses this one as a module; see README.md. A clone reads ../config.yaml instead.
preset: laptop
