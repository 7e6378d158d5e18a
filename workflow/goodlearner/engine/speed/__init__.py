"""Faster execution modes for an update, such as bf16 and CUDA graphs, and the trials that choose one."""
