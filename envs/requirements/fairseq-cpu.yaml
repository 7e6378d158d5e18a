channels: [conda-forge]
dependencies:
  - python 3.10.*
  - fairseq 0.12.3.*
  - pytorch 2.10.* cpu*
  - sacrebleu 2.6.0.*
  - pip
  - pip:
      - ctranslate2>=4.5,<5
      - rapidfuzz>=3.9,<4
      - sacremoses==0.2.0
      - sentencepiece==0.2.3
      - subword-nmt==0.3.8
      - tensorboard>=2.20,<3
