"""Turns what a user calls a system, such as hf:NAME, into its description."""

from dataclasses import dataclass, replace
from pathlib import Path

from goodlearner.core.descriptions.languages import Language, standard
from goodlearner.core.descriptions.systems import (
    ChatEndpoint,
    Command,
    Exchange,
    HuggingFace,
    NamedLanguage,
    is_outside,
)
from goodlearner.core.errors import UserError
from goodlearner.core.secrets import ENDPOINT
from goodlearner.core.translator import CHAT_PROMPT, TEXT

NAMED_IN_A_SAMPLE = ("en", "fr", "de", "es", "ru", "zh", "ja", "ar", "it", "pt")


def variety_tag(code: str, language: Language) -> str:
    """Return a language's tag, with an unusual script, and with any region that `code` names."""
    import langcodes

    given = langcodes.Language.get(code) if langcodes.tag_is_valid(code) else None
    is_notable = language != standard(language.code) or (given and given.script in ("Hans", "Hant"))
    region = given.territory if given and given.territory not in ("XX", "ZZ") else None
    return "-".join(filter(None, [language.code, language.script if is_notable else None, region]))


def named_language(code: str) -> NamedLanguage:
    import langcodes

    if (language := standard(code)).is_private:
        return NamedLanguage(code, language, code, (code,), tag=code, chinese_name=code)
    known, reader = (
        langcodes.Language.get(tag := variety_tag(code, language)),
        f"{language.code}-{language.script}",
    )
    sample = " ".join(langcodes.Language.get(each).display_name(reader) for each in NAMED_IN_A_SAMPLE)
    codes = language.code, known.to_alpha3()
    return NamedLanguage(code, language, known.display_name(), codes, sample, tag, known.display_name("zh"))


def kind_of(name: str) -> str:
    return name.partition(":")[0] if is_outside(name) else "ours"


@dataclass(frozen=True)
class Options:
    """What a user may say of a system, beside its name."""

    languages: tuple[str, ...] = ()
    prompt: str | None = None
    beam: int | None = None
    remote_code: bool = False
    version: str = ""
    concurrency: int = ChatEndpoint.concurrency


def checked_prompt(options: Options, is_one_line: bool) -> str | None:
    """Return the user's prompt, with the languages' names filled in."""
    if (prompt := options.prompt) is None:
        return None
    if TEXT not in prompt:
        raise UserError(f"the prompt must hold {TEXT}, where each input goes")
    if is_one_line and "\n" in prompt:
        raise UserError("the prompt of a command or of files must be one line")
    for place, code in zip(("{source}", "{target}"), options.languages, strict=False):
        prompt = prompt.replace(place, named_language(code).english_name)
    return prompt


def chat_endpoint(name: str, options: Options) -> ChatEndpoint:
    if not (found := ENDPOINT.fullmatch(name)):
        raise UserError("give a server as openai:MODEL@URL, such as openai:my-model@http://127.0.0.1:8000/v1")
    prompt = checked_prompt(replace(options, prompt=options.prompt or CHAT_PROMPT), is_one_line=False)
    model = found[1].removeprefix("openai:")
    return ChatEndpoint(model, found[2], str(prompt), options.version, options.concurrency)


def outside_system(name: str, options: Options) -> HuggingFace | Command | Exchange | ChatEndpoint:
    kind, _, rest = name.partition(":")
    if not (is_outside(name) and rest.strip()):
        raise UserError("that names no system. Give hf:NAME, cmd:COMMAND, openai:MODEL@URL or files:FOLDER.")
    if kind == "output":
        raise UserError("output:PATH is a finished translation, which only `probe` and `compare` take")
    if kind == "openai":
        return chat_endpoint(name, options)
    prompt = checked_prompt(options, is_one_line=kind != "hf")
    if kind == "cmd":
        return Command(rest, prompt, options.version)
    path = Path(rest).expanduser()
    if kind == "files":
        return Exchange(str(path), prompt)
    if not path.is_dir() and rest.startswith((".", "/", "~")):
        raise UserError(f"{name}: there is no folder {path}")
    model = str(path.resolve()) if path.is_dir() else rest
    return HuggingFace(
        model, tuple(map(named_language, options.languages)), prompt, options.beam, options.remote_code
    )
