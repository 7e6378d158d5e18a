channels: [conda-forge]
dependencies:
  - python 3.11.*
  - pytorch 2.10.* cpu*
  - numpy
  - pip
  - pip:
      - transformers==4.57.*
      - ufal.nametag==1.2.1.1
