"""What holds a network to its parent."""
