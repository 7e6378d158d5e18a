# fairseq needs Python 3.10, for which mirrors of conda-forge lack a new PyTorch with CUDA and Triton.
# So PyPI's build of the same version takes the place of conda's.
channels: [conda-forge]
dependencies:
  - python 3.10.*
  - fairseq 0.12.3.*
  - pytorch 2.10.* cpu*
  - c-compiler # for Triton
  - libstdcxx # loaded before PyPI's PyTorch can load the system's older one
  - sacrebleu 2.6.0.*
  - pip
  - pip:
      - torch==2.10.0
      - rapidfuzz>=3.9,<4
      - sacremoses==0.2.0
      - sentencepiece==0.2.3
      - subword-nmt==0.3.8
      - tensorboard>=2.20,<3
