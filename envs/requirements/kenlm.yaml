# No registry has a built lmplz, so this holds what compiles it.
channels: [conda-forge]
dependencies:
  - cxx-compiler
  - cmake
  - make
  - zlib
  - libboost-devel <1.89
