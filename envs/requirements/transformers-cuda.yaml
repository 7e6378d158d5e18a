channels: [conda-forge]
dependencies:
  - python 3.13.*
  - pytorch 2.10.* cuda*
  - numpy
  - pip
  - pip:
      - transformers>=5.27,<6
      - accelerate>=1,<2
      - peft>=0.22,<0.23
      - ctranslate2>=4.9,<5
      - protobuf
      - sacremoses==0.2.0
      - sentencepiece==0.2.3
