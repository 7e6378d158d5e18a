"""The prompt that each family of translation models was trained on, after its model card.

A prompt may hold {source} and {target} for the languages' English names, {target_code} for the target's code,
and {target_in_chinese} for its Chinese name. The first family that fits a model is taken.
"""

from typing import NamedTuple

from goodlearner.core.translator import CHAT_PROMPT

FAMILY_KEY = "goodlearner_family"  # in the config of a cured model, which no longer has its parent's name


class Family(NamedTuple):
    name: str
    prompt: str
    called: str = ""  # a pattern in the model's name, or in that of the model it was made from
    model_type: str = ""  # a pattern for the whole of it
    has_chat_template: bool | None = None  # None if it does not matter
    with_chinese: str = ""  # the prompt if either language is Chinese, should that differ
    is_raw: bool = False  # the prompt goes in without a chat template
    ends_at_a_line_break: bool = False  # or a base model would go on with further examples
    names_varieties: bool = True  # such as "Portuguese (Brazil)"


FAMILIES = [
    Family(
        "Tower+",
        "Translate the following {source} source text to {target}:\n{source}: {text}\n{target}: ",
        called=r"tower[-_ ]?(plus|\+)",
    ),
    Family(
        "TowerInstruct",
        "Translate the following text from {source} into {target}.\n{source}: {text}\n{target}:",
        called=r"tower[-_ ]?instruct",
    ),
    Family(
        "TowerBase",
        "{source}: {text}\n{target}:",
        called=r"tower[-_ ]?base",
        is_raw=True,
        ends_at_a_line_break=True,
    ),
    Family(
        "Seed-X",
        "Translate the following {source} sentence into {target}:\n{text} <{target_code}>",
        called=r"seed[-_ ]?x(?![a-z])",
        is_raw=True,
    ),
    Family(
        "HY-MT",
        "Translate the following segment into {target}, without additional explanation.\n\n{text}",
        called=r"(?<![a-z])hy[-_]mt",
        with_chinese="将以下文本翻译为{target_in_chinese}，注意只需要输出翻译后的结果，不要额外解释：\n\n{text}",
    ),
    Family(
        "Hunyuan-MT",
        "Translate the following segment into {target}, without additional explanation.\n\n{text}",
        model_type=r"hunyuan.*",
        with_chinese="把下面的文本翻译成{target_in_chinese}，不要额外解释。\n\n{text}",
    ),
    # mT5 and its like were never taught this prefix, so they are not listed.
    Family("T5", "translate {source} to {target}: {text}", model_type="t5", names_varieties=False),
    Family("chat", CHAT_PROMPT, has_chat_template=True),
]
# These families mark the target language with a token, which shows in their vocabulary.
TARGET_TAGS = {"Marian": ">>{}<<", "MADLAD-400": "<2{}>"}
# TranslateGemma's chat template reads the languages from these fields of the message.
LANGUAGE_FIELDS = ("source_lang_code", "target_lang_code")
