"""Choices that depend on a sentence alone, so that they agree between corpora and between machines."""

from hashlib import blake2b


def position(sentence: str, purpose: str) -> float:
    """A uniform number in [0, 1), independent between purposes."""
    digest = blake2b(sentence.encode(), digest_size=6, person=purpose.encode()).digest()
    return int.from_bytes(digest, "big") / 2**48
