"""Sampling by a sentence's hash, so that the choices agree between corpora and between machines."""

from hashlib import blake2b


def position(sentence: str, purpose: str) -> float:
    """Hash a sentence to a uniform number in [0, 1). The numbers for different purposes are independent."""
    digest = blake2b(sentence.encode(), digest_size=6, person=purpose.encode()).digest()
    return int.from_bytes(digest, "big") / 2**48
