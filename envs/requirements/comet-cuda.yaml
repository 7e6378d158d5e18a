# unbabel-comet needs numpy < 2, so it cannot share an environment.
# Beside that NumPy, conda-forge has only builds of PyTorch that predate Blackwell cards, so PyPI's is taken.
channels: [conda-forge]
dependencies:
  - python 3.11.*
  - libstdcxx # loaded before PyPI's PyTorch can load the system's older one
  - numpy <2
  - setuptools <81
  - pip
  - pip:
      - torch==2.10.0
      - unbabel-comet==2.2.7
