"""Beside transformers 5: prints our translations with tiny models, and those of `generate`.

The folder has what tiny_families.py has saved.
"""

import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import peft
import torch
import transformers as hf
from tiny_families import DEVICE, LINES, TESTED, direct

from goodlearner.core.descriptions.languages import Language
from goodlearner.core.descriptions.systems import HuggingFace, NamedLanguage
from goodlearner.core.errors import UserError
from goodlearner.probes.systems.in_transformers import generator, searches
from goodlearner.probes.systems.in_transformers.generator import Generator
from goodlearner.probes.systems.in_transformers.pretrained import tokenizer_of
from goodlearner.probes.systems.in_transformers.prompting import Prompter

FAMILIES = ["marian", "m2m", "nllb", "mbart50", "mbart", "t5", "t5_bpe", "chat"]
LANGUAGES = FRENCH, GERMAN = (
    NamedLanguage("fr", Language("fr", "Latn"), "French", ("fr", "fra"), tag="fr"),
    NamedLanguage("deu", Language("de", "Latn"), "German", ("de", "deu"), tag="de"),
)
BRAZILIAN = NamedLanguage("pt-BR", Language("pt", "Latn"), "Portuguese (Brazil)", ("pt", "por"), tag="pt-BR")
CHINESE = NamedLanguage("zh", Language("zh", "Hans"), "Chinese", ("zh", "zho"), tag="zh", chinese_name="中文")
SMALL = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
SMALL |= {"num_key_value_heads": 2, "head_dim": 8, "initializer_range": 1.0}
TURN = "[{{ messages[0].content }}]"
STRUCTURED = (
    "{% set part = messages[0].content[0] %}"
    "{% if part is string %}{{ raise_exception('no list') }}{% endif %}"
    "[{{ part.source_lang_code }} {{ part.target_lang_code }} {{ part.text }}]"
)


def never_looping():
    """Untrained models do little else than loop."""
    return patch.multiple(generator, is_looping=lambda *_: False), patch.object(
        searches, "is_looping", lambda *_: False
    )


def texts(folder, lines=TESTED, languages=LANGUAGES):
    first, second = never_looping()
    try:
        with first, second:
            outputs = dict(Generator(HuggingFace(str(folder), languages), DEVICE)(lines))
    except UserError as error:
        return str(error)
    return [outputs[at].text for at in sorted(outputs)]


def from_both_versions(folder):
    for name in FAMILIES:
        older = texts(folder / name)
        if name == "t5_bpe":  # so that the newer folder is made from the SentencePiece file alone
            (folder / name / "tokenizer.json").unlink()
        kind = hf.AutoModelForCausalLM if name == "chat" else hf.AutoModelForSeq2SeqLM
        kind.from_pretrained(folder / name).save_pretrained(folder / "5" / name)
        tokenizer_of(str(folder / name), False).save_pretrained(folder / "5" / name)
        yield name, {"inputs": TESTED, "4": older, "5": texts(folder / "5" / name)}


def current_families(folder):
    """For each, the prompt that it is given, and whether it then translates as `generate` does."""

    def tried(name, model, tokenizer, languages=LANGUAGES, **options):
        model.save_pretrained(folder / name), tokenizer.save_pretrained(folder / name)
        if isinstance(ours := texts(folder / name, languages=languages), str):
            return name, [ours, False]
        prompter = Prompter(HuggingFace(str(folder / name), languages))
        own = (
            prompter.tokenizer
            if not options
            else hf.AutoTokenizer.from_pretrained(folder / name, src_lang="fra")
        )
        expected = [direct(own, model, prompter.prompt_for(each), options) for each in TESTED]
        # A forced language token counts towards our cap, and not towards `generate`'s.
        return name, [
            prompter.shown_prompt("ba"),
            [each[:20] for each in ours] == [each[:20] for each in expected],
        ]

    def causal(name, config, template, languages=LANGUAGES):
        tokenizer = hf.AutoTokenizer.from_pretrained(folder / "chat")
        tokenizer.chat_template = template
        settings = config(vocab_size=len(tokenizer), pad_token_id=0, eos_token_id=2, **SMALL)
        return tried(name, hf.AutoModelForCausalLM.from_config(settings), tokenizer, languages)

    torch.manual_seed(0)
    yield causal("Tower-Plus-2B", hf.Gemma2Config, TURN, (FRENCH, BRAZILIAN))
    yield causal("TowerInstruct-7B", hf.LlamaConfig, TURN)
    yield causal("Seed-X-PPO-7B", hf.MistralConfig, None)
    yield causal("Hunyuan-MT-7B", hf.HunYuanDenseV1Config, TURN)
    yield causal("Hunyuan into Chinese", hf.HunYuanDenseV1Config, TURN, (FRENCH, CHINESE))
    yield causal("translategemma", hf.Gemma3TextConfig, STRUCTURED, (FRENCH, BRAZILIAN))
    yield causal("base model", hf.LlamaConfig, None)
    shutil.copytree(folder / "Seed-X-PPO-7B", folder / "tuned")
    (folder / "tuned/README.md").write_text("---\nbase_model: ByteDance-Seed/Seed-X-PPO-7B\n---\n")
    yield "tuned", [Prompter(HuggingFace(str(folder / "tuned"), LANGUAGES)).prompt_for("ba"), True]

    model, tokenizer = (
        each.from_pretrained(folder / "t5") for each in (hf.AutoModelForSeq2SeqLM, hf.AutoTokenizer)
    )
    tokenizer.add_tokens(["<2de>", "<2fr>"])
    model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    yield tried("madlad", model, tokenizer)

    model, tokenizer = (
        each.from_pretrained(folder / "nllb") for each in (hf.AutoModelForSeq2SeqLM, hf.AutoTokenizer)
    )
    tokenizer.add_tokens([hf.AddedToken("hsb_Latn", special=True)])
    model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    model.save_pretrained(folder / "sorbian"), tokenizer.save_pretrained(folder / "sorbian")
    sorbian = NamedLanguage("hsb", Language("hsb", "Latn"), "Upper Sorbian", ("hsb",))
    yield (
        "sorbian",
        [Prompter(HuggingFace(str(folder / "sorbian"), (FRENCH, sorbian))).shown_prompt("ba"), True],
    )

    merges = json.loads(tokenizer.backend_tokenizer.to_str())["model"]
    codes = ["__eng__", "__fra__", "__deu__"]
    tokenizer = hf.SeamlessM4TTokenizer(
        merges["vocab"], [*map(tuple, merges["merges"])], extra_special_tokens=codes
    )
    shape = {
        f"{stack}_{name}": value
        for stack in ("encoder", "decoder")
        for name, value in [("layers", 1), ("attention_heads", 2), ("ffn_dim", 16)]
    }
    ids = {"pad_token_id": 1, "eos_token_id": 2, "decoder_start_token_id": 2}
    model = hf.SeamlessM4Tv2ForTextToText(
        hf.SeamlessM4Tv2Config(
            vocab_size=len(tokenizer), hidden_size=16, initializer_range=1.0, **shape, **ids
        )
    )
    model.generation_config = hf.GenerationConfig(
        **ids, text_decoder_lang_to_code_id={"deu": tokenizer.convert_tokens_to_ids("__deu__")}
    )
    yield tried("seamless", model, tokenizer, tgt_lang="deu")


def in_both_searches(folder):
    """For some families: the search that 32 lines get, and whether it changes an output."""
    for name in ("t5", "nllb", "chat", "mbart"):
        system = HuggingFace(str(folder / name), LANGUAGES)
        quick, slow = Generator(system, "cpu"), Generator(system, "cpu", may_convert=False)
        outputs = dict(quick(LINES[:32])), dict(slow(LINES[:32]))
        yield name, [type(quick.search).__name__, sum(outputs[0][at] != outputs[1][at] for at in range(32))]
    with patch.object(searches.CTranslate2Search, "__call__", lambda self, given: [[5, 2]] * len(given)):
        dict((wrong := Generator(replace(system, name=str(folder / "t5")), "cpu"))(LINES[:32]))
    yield "disagreeing", [type(wrong.search).__name__, 0]


def short_of_memory(folder):
    """The sizes of the batches that succeed where no more than 3 inputs fit, and whether outputs change."""
    model, sizes = Generator(HuggingFace(str(folder / "t5"), LANGUAGES), DEVICE), []
    search, expected = model.search, dict(model(LINES[:12]))

    def cramped(requests):
        if len(requests) > 3:
            raise torch.OutOfMemoryError
        sizes.append(len(requests))
        return search(requests)

    model.search = cramped
    return dict(model(LINES[:12])) == expected, sum(sizes), max(sizes)


def variations(folder):
    """Of the saved T5 and chat model, as people's own models come."""

    def saved(name, kind=hf.AutoModelForSeq2SeqLM, origin="t5"):
        hf.AutoTokenizer.from_pretrained(folder / origin).save_pretrained(folder / name)
        return kind.from_pretrained(folder / origin), folder / name

    model, path = saved("settings")
    model.generation_config.update(
        do_sample=True, num_return_sequences=2, return_dict_in_generate=True, max_time=1e-6
    )
    model.save_pretrained(path)
    yield "settings", texts(path)
    model, path = saved("renamed")
    model.config.save_pretrained(path)
    torch.save(
        {f"inner.{name}": each for name, each in model.state_dict().items()}, path / "pytorch_model.bin"
    )
    yield "renamed", texts(path)
    model, path = saved("adapter")
    tokenizer = hf.AutoTokenizer.from_pretrained(path)
    tokenizer.add_tokens(["new", "newer"])  # as for a language that the base cannot spell
    tokenizer.save_pretrained(path)
    model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    adapted = peft.get_peft_model(
        model, peft.LoraConfig(r=2, target_modules=["q", "v"], init_lora_weights=False)
    )
    adapted.save_pretrained(path, save_embedding_layers=True)
    expected = [
        direct(tokenizer, adapted.base_model.model, f"translate French to German: {line}", {})
        for line in TESTED
    ]
    yield "adapter", {"ours": texts(path), "direct": expected}
    model, path = saved("other end", hf.AutoModelForCausalLM, "chat")
    model.generation_config.eos_token_id = 0
    model.save_pretrained(path)
    yield "ends", Generator(HuggingFace(str(path), LANGUAGES), DEVICE).settings.eos_token_id

    t5, chat = (Generator(HuggingFace(str(folder / name), LANGUAGES), DEVICE) for name in ("t5", "chat"))
    yield "unread", dict(t5(["ba řeč{ dei"]))[0].unread
    chat.tokenizer.add_tokens(["<think>", "</think>"], special_tokens=True)
    said = ["<think>ba dei</think>kou", "ba</think>kou", "<think>ba dei", "kou"]
    yield "reasoned", [chat.text_of(chat.tokenizer(each)["input_ids"]).strip() for each in said]
    line = "ba " * 50
    usual, t5.tokens_a_letter = t5.request(line, [0] * 50)[0].room, 3  # a script that is spelled in bytes
    yield "caps", [usual, t5.request(line, [0] * 50)[0].room]


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    parts = {"current": dict(current_families(folder)), "searches": dict(in_both_searches(folder))}
    print(
        json.dumps(
            dict(from_both_versions(folder))
            | dict(variations(folder))
            | parts
            | {"cramped": short_of_memory(folder)}
        )
    )
