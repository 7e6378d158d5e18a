"""How the library tells its caller how far it has come."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

# It is given what is being done, and how much of it if that is known. It yields a function that counts work.
Progress = Callable[[str, int | None], AbstractContextManager[Callable[[int], None]]]


def quietly(purpose: str, total: int | None) -> AbstractContextManager[Callable[[int], None]]:
    return nullcontext(lambda count: None)
