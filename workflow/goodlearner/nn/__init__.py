"""The networks and their training objectives, in plain PyTorch."""
