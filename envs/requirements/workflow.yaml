# For the rules that need no PyTorch, under `--sdm conda`. pin.py adds the dependencies of pyproject.toml.
channels: [conda-forge]
dependencies:
  - python 3.11.*
  - pip
