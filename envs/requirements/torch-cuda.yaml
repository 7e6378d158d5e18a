channels: [conda-forge]
dependencies:
  - python 3.13.*
  - pytorch 2.10.* cuda*
  - c-compiler # for Triton
  - numpy
  - sacrebleu 2.6.0.*
  - pip
  - pip:
      - rapidfuzz>=3.9,<4
      - sacremoses==0.2.0
      - sentencepiece==0.2.3
      - subword-nmt==0.3.8
      - tensorboard>=2.20,<3
