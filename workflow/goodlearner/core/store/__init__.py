"""What each finished step holds and was made from."""
