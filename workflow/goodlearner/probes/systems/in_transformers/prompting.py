"""Turns a line into the ids that ask a Hugging Face model for its translation."""

from goodlearner.core.descriptions.systems import HuggingFace
from goodlearner.core.translator import prompted
from goodlearner.probes.systems.in_transformers.language_codes import set_up
from goodlearner.probes.systems.in_transformers.pretrained import config_and_tokenizer


class Prompter:
    def __init__(self, system: HuggingFace) -> None:
        self.config, self.tokenizer = config_and_tokenizer(system)
        self.is_chat = not self.config.is_encoder_decoder
        self.setup = set_up(system, self.tokenizer, self.config)
        self.limit: int | None = getattr(self.config, "max_position_embeddings", None)  # T5 has none
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token

    def ids_of(self, line: str) -> list[int]:
        text = prompted(self.setup.prompt, line)
        if self.is_chat and self.tokenizer.chat_template:
            turn = [{"role": "user", "content": text}]
            return list(
                self.tokenizer.apply_chat_template(
                    turn, add_generation_prompt=True, return_dict=True, enable_thinking=False
                )["input_ids"]
            )
        return list(self.tokenizer(text)["input_ids"])
