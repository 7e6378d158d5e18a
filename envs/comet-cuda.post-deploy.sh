#!/usr/bin/env bash
# Snakemake runs this once it has built the environment under `--sdm conda`. environments.py does the same.
set -euo pipefail

# PyPI's PyTorch would load the system's C++ library, which can be too old for conda's other packages.
packages=$(python -c 'import site; print(site.getsitepackages()[0])')
echo "import ctypes, sys; ctypes.CDLL(sys.base_prefix + '/lib/libstdc++.so.6')" >"$packages/own-libstdcxx.pth"
