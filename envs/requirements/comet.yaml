# unbabel-comet needs numpy < 2, so it cannot share an environment.
channels: [conda-forge]
dependencies:
  - python 3.11.*
  - pytorch 2.10.* cpu*
  - numpy <2
  - setuptools <81
  - pip
  - pip:
      - unbabel-comet==2.2.7
