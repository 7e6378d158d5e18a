channels: [conda-forge]
dependencies:
  - python 3.13.*
  - pytorch 2.10.* cuda*
  - numpy
  - pip
  - pip:
      - transformers==4.57.*
      - accelerate>=1,<2
      - peft>=0.17,<0.19
      - protobuf
      - sacremoses==0.2.0
      - sentencepiece==0.2.3
