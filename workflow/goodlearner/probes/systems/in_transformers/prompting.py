"""Turns a line into the ids that ask a Hugging Face model for its translation."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from goodlearner.core.descriptions.systems import HuggingFace, NamedLanguage
from goodlearner.core.errors import UserError
from goodlearner.core.files import Json
from goodlearner.core.translator import TEXT, prompted
from goodlearner.probes.systems.in_transformers.families import (
    FAMILIES,
    FAMILY_KEY,
    LANGUAGE_FIELDS,
    TARGET_TAGS,
    Family,
)
from goodlearner.probes.systems.in_transformers.language_codes import code_among, codes_in, language_ids
from goodlearner.probes.systems.in_transformers.pretrained import (
    ancestors_of,
    config_and_tokenizer,
    explained,
)


@dataclass
class LanguageSetup:
    """How a model is told its languages."""

    prompt: str | None
    generation: Json = field(default_factory=dict)  # arguments of `generate`
    message_fields: dict[str, str] = field(default_factory=dict)  # beside the text, for a chat template


def languages_of(system: HuggingFace) -> tuple[NamedLanguage, ...]:
    if not system.languages:
        raise UserError("this model must be told its languages. Give `--languages SOURCE TARGET`.")
    return system.languages


def family_of(name: str, config: Any, tokenizer: Any) -> Family | None:
    names = " ".join(Path(each).name for each in [name, *ancestors_of(name)])

    def fits(family: Family) -> bool:
        has_type = re.fullmatch(family.model_type or ".*", config.model_type)
        has_template = family.has_chat_template in (None, bool(tokenizer.chat_template))
        return bool(has_type and has_template and re.search(family.called, names, re.IGNORECASE))

    stated = (each for each in FAMILIES if each.name == getattr(config, FAMILY_KEY, None))
    return next(stated, None) or next(filter(fits, FAMILIES), None)


def prompt_of(family: Family, languages: tuple[NamedLanguage, ...]) -> str:
    source, target = (
        each.english_name if family.names_varieties else each.english_name.partition(" (")[0]
        for each in languages
    )
    has_chinese = any(each.language.code == "zh" for each in languages)
    return (family.with_chinese if has_chinese and family.with_chinese else family.prompt).format(
        source=source,
        target=target,
        target_code=languages[1].language.code,
        target_in_chinese=languages[1].chinese_name,
        text=TEXT,
    )


def with_language_tokens(
    system: HuggingFace, tokenizer: Any, config: Any, ids: dict[str, int]
) -> LanguageSetup:
    """Set up a model whose tokeniser marks the source's language, and whose decoder is given the target's."""
    source, target = (code_among(each, list(ids)) for each in languages_of(system))
    tokenizer.tgt_lang = target  # first, since setting it leaves SeamlessM4T's tokeniser encoding targets
    tokenizer.src_lang = source
    if config.model_type.startswith("seamless"):
        return LanguageSetup(system.prompt, {"tgt_lang": target})
    starts_with_it = type(tokenizer).__name__ == "MBartTokenizer"
    return LanguageSetup(
        system.prompt, {"decoder_start_token_id" if starts_with_it else "forced_bos_token_id": ids[target]}
    )


def set_up(system: HuggingFace, tokenizer: Any, config: Any, family: Family | None) -> LanguageSetup:
    if ids := language_ids(tokenizer):
        return with_language_tokens(system, tokenizer, config, ids)
    if all(name in str(tokenizer.chat_template) for name in LANGUAGE_FIELDS):
        tags = (each.tag for each in languages_of(system))
        return LanguageSetup(system.prompt, message_fields=dict(zip(LANGUAGE_FIELDS, tags, strict=True)))
    if system.prompt:
        return LanguageSetup(system.prompt)
    for form in TARGET_TAGS.values() if config.is_encoder_decoder else ():
        if codes := codes_in(tokenizer.get_vocab(), form):
            return LanguageSetup(f"{form.format(code_among(languages_of(system)[1], codes))} {TEXT}")
    if family:
        return LanguageSetup(prompt_of(family, languages_of(system)))
    if config.is_encoder_decoder and "t5" not in config.model_type:
        return LanguageSetup(None)  # a model of one direction
    raise UserError(
        f"we do not know what prompt this `{config.model_type}` model was trained on. "
        "Give it with `--prompt`, or give `--prompt '{text}'` if it takes none."
    )


class Prompter:
    """A model's tokeniser, set up for one direction of translation."""

    def __init__(self, system: HuggingFace) -> None:
        self.config, self.tokenizer = config_and_tokenizer(system)
        self.is_chat = not self.config.is_encoder_decoder  # so its output follows the prompt
        self.family = family_of(system.name, self.config, self.tokenizer)
        self.setup = set_up(system, self.tokenizer, self.config, self.family)
        is_raw = self.family and self.family.is_raw
        self.uses_template = bool(self.is_chat and self.tokenizer.chat_template and not is_raw)
        # T5 has no such limit.
        self.limit: int | None = getattr(self.config.get_text_config(), "max_position_embeddings", None)
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token

    def prompt_for(self, line: str) -> str:
        text = prompted(self.setup.prompt, line)
        if not self.uses_template:
            return text
        fields = self.setup.message_fields
        turn = {"role": "user", "content": [{"type": "text", "text": text} | fields] if fields else text}
        with explained("the model's chat template failed."):
            return str(
                self.tokenizer.apply_chat_template(
                    [turn], add_generation_prompt=True, tokenize=False, enable_thinking=False
                )
            )

    def ids_of(self, line: str) -> list[int]:
        # A template writes the special tokens itself.
        return list(
            self.tokenizer(self.prompt_for(line), add_special_tokens=not self.uses_template)["input_ids"]
        )

    def shown_prompt(self, line: str) -> str:
        """Return all that the model is given for a line, as text."""
        given = self.prompt_for(line)
        if not self.setup.generation:
            return given
        return f"{self.tokenizer.src_lang} {given} → {self.tokenizer.tgt_lang}"
