"""Takes keys out of text that is about to be shown or logged."""

import os
import re
from collections.abc import Mapping
from functools import cache
from urllib.parse import quote, quote_plus

HIDDEN = "…"
SHORTEST_SECRET = 6
SECRET_NAME = re.compile(
    r"(^|_)(API)?(KEY|TOKEN|SECRET|PASS(WORD|WD)?|AUTH|CREDENTIALS?)(_|$)", re.IGNORECASE
)
LOGIN = re.compile(r"(?<=://)[^/\s@]+@")
QUERY_VALUE = re.compile(r"([?&][\w.%-]+=)[^\s&'\"]+")


def variables_to_hide(every: bool = False) -> dict[str, str]:
    """Return a replacement for the value of each environment variable that is named like a secret.

    With `every`, the name does not matter. Paths are spared either way, because an error needs them.
    """
    return {
        value: f"${name}"
        for name, value in os.environ.items()
        if (every or SECRET_NAME.search(name))
        and len(value) >= SHORTEST_SECRET
        and not os.access(value.partition(os.pathsep)[0], os.F_OK)
    }


@cache
def forms_of(secret: str) -> set[str]:
    return {secret, *(escape(os.fsencode(secret), safe="") for escape in (quote, quote_plus))}


def replaced(text: str, replacements: Mapping[str, str]) -> str:
    """Replace each secret, also where it is escaped as in an address. The longest go first."""
    for secret in sorted(replacements, key=len, reverse=True):
        for form in forms_of(secret):
            text = text.replace(form, replacements[secret])
    return text


def redacted(message: str) -> str:
    """Return `message` without the environment's secrets, and without the logins and queries of addresses."""
    message = replaced(message, variables_to_hide())
    return QUERY_VALUE.sub(rf"\1{HIDDEN}", LOGIN.sub(f"{HIDDEN}@", message))
