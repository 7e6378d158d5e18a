"""The networks and what they minimise, in plain PyTorch."""
