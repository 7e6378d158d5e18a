"""A chat model behind a server that speaks OpenAI's protocol, such as vLLM, Ollama or a vendor's API."""

import os
from collections.abc import Iterable, Iterator
from multiprocessing.pool import ThreadPool
from typing import Any
from urllib.parse import parse_qsl

import openai

from goodlearner.core.descriptions.systems import ChatEndpoint
from goodlearner.core.lines import tidy
from goodlearner.core.redaction import HIDDEN, SHORTEST_SECRET, redacted, replaced
from goodlearner.core.secrets import secrets_of_address, unsealed
from goodlearner.core.translator import Cause, Output, SystemFault, prompted

KEY_VARIABLE = "GOODLEARNER_API_KEY"
RETRIES = 6  # the client waits longer before each, or as long as the server asks
SHOWN_CHARACTERS = 300  # of a server's error


class EndpointTranslator:
    numbers_its_answers = True

    def __init__(self, name: str, system: ChatEndpoint, timeout: float) -> None:
        self.name, self.system, self.address = name, system, unsealed(system.address, "systems")
        key = os.environ.get(KEY_VARIABLE, "").strip()
        secrets = (key, *secrets_of_address(self.address))
        self.secrets = {each: HIDDEN for each in secrets if len(each) >= SHORTEST_SECRET}
        base, _, query = self.address.partition("?")
        # The client would otherwise send the user's OpenAI key and account to whatever server this is.
        not_sent: Any = {"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}
        self.client = openai.OpenAI(
            base_url=base,
            api_key=key or "none",
            default_headers=not_sent,
            default_query=dict(parse_qsl(query)),
            timeout=timeout,
            max_retries=RETRIES,
        )
        self.sampling: dict[str, Any] = {"temperature": 0}

    def identity(self) -> object:
        """Return nothing without a version, since only its user knows when a server's model changes."""
        system = self.system
        return [self.address, system.model, system.prompt, system.version] if system.version else None

    def completion(self, text: str) -> Any:
        sampling, messages = self.sampling, [{"role": "user", "content": prompted(self.system.prompt, text)}]
        try:
            return self.client.chat.completions.create(model=self.system.model, messages=messages, **sampling)  # type: ignore[arg-type]
        except openai.BadRequestError as error:
            if not (sampling and "temperature" in error.message):
                raise
            self.sampling = {}  # reasoning models refuse to have it set
            return self.completion(text)

    def failure(self, error: Exception) -> SystemFault:
        if isinstance(error, openai.APIStatusError):
            said = redacted(replaced(tidy(error.message), self.secrets))[:SHOWN_CHARACTERS]
            advice = f" Set {KEY_VARIABLE} to its key." if error.status_code in (401, 403) else ""
            return SystemFault(f"{self.name}: the server answered {error.status_code}: {said}{advice}")
        if isinstance(error, openai.APITimeoutError):
            return SystemFault(f"{self.name}: the server did not answer in time. Raise `--timeout`.")
        if isinstance(error, openai.APIConnectionError):
            return SystemFault(f"{self.name}: the server cannot be reached. Check its address.")
        return SystemFault(f"{self.name}: the reply is no chat completion. The address often ends in /v1.")

    def answer(self, numbered: tuple[int, str]) -> tuple[int, Output]:
        number, text = numbered
        try:
            choice = self.completion(text).choices[0]
            reply = tidy(choice.message.content or choice.message.refusal or "")
        except (openai.OpenAIError, ValueError, AttributeError, TypeError, IndexError) as error:
            raise self.failure(error) from None
        cause: Cause = "output_limit" if choice.finish_reason == "length" else ""
        return number, Output(replaced(reply, self.secrets), cause, prompt=prompted(self.system.prompt, text))

    def answers(self, lines: Iterable[str]) -> Iterator[tuple[int, Output]]:
        with ThreadPool(self.system.concurrency) as pool:
            yield from pool.imap_unordered(self.answer, enumerate(lines))
