"""The bookkeeping of a results folder: what each finished step holds, and what it was made from."""
