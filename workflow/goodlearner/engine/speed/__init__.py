"""The fast ways to make an update, and their trials."""
