"""Beside transformers: saves a tiny model of each family, and prints our translations and `generate`'s."""

import json
import random
import sys
from pathlib import Path

import peft
import sentencepiece
import torch
import transformers as hf

from goodlearner.core.descriptions.languages import Language
from goodlearner.core.descriptions.systems import HuggingFace, NamedLanguage
from goodlearner.core.errors import UserError
from goodlearner.core.translator import runaway_length
from goodlearner.probes.systems.in_transformers.hugging_face import Generator

WORDS = [first + second for first in "bdklmnpst" for second in ("a", "ei", "ou")]
LINES = [" ".join(random.Random(seed).choices(WORDS, k=1 + seed % 7)) for seed in range(200)]
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
TESTED = LINES[:4]
LANGUAGES = (
    NamedLanguage("fr", Language("fr", "Latn"), "French", ("fr", "fra")),
    NamedLanguage("deu", Language("de", "Latn"), "German", ("de", "deu")),
)
CHAT = "ba {{ messages[0].content }} dei{% if add_generation_prompt %} kou{% endif %}"
SHAPE = {"d_model": 16, "init_std": 1.0, "forced_eos_token_id": None, "max_position_embeddings": 200} | {
    f"{stack}_{name}": value
    for stack in ("encoder", "decoder")
    for name, value in [("layers", 1), ("attention_heads", 2), ("ffn_dim", 16)]
}


def families(folder):
    """A tokeniser and a model, with the prompt and the options that the family's documentation gives."""
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*LINES, "TFGEabcdefghijklmnopqrstuvwxyz:."]),
        model_prefix=folder / "pieces",
        vocab_size=60,
        minloglevel=2,
        character_coverage=1,
    )
    pieces, table = str(folder / "pieces.model"), folder / "vocab.json"
    learned = [line.split()[0] for line in (folder / "pieces.vocab").read_text().splitlines()[3:]]
    symbols = ["<s>", "<pad>", "</s>", "<unk>", ">>deu<<", ">>fra<<", *learned]
    table.write_text(json.dumps({symbol: at for at, symbol in enumerate(symbols)}))

    def built(kind, tokenizer, **shape):
        ids = {"pad_token_id": tokenizer.pad_token_id, "eos_token_id": tokenizer.eos_token_id}
        size = max(tokenizer.get_vocab().values()) + 1
        return tokenizer, kind(kind.config_class(vocab_size=max(size, shape.pop("size", 0)), **ids, **shape))

    marian = hf.MarianTokenizer(pieces, pieces, str(table))
    yield "marian", *built(hf.MarianMTModel, marian, decoder_start_token_id=1, **SHAPE), ">>deu<< {}", {}
    m2m = hf.M2M100Tokenizer(str(table), pieces, src_lang="fr")
    forced = {"forced_bos_token_id": m2m.get_lang_id("de")}
    size = max(m2m.id_to_lang_token) + 1
    yield "m2m", *built(hf.M2M100ForConditionalGeneration, m2m, size=size, **SHAPE), "{}", forced
    for name, kind, tokenizer, target, option in [
        ("nllb", hf.M2M100ForConditionalGeneration, hf.NllbTokenizer, "deu_Latn", "forced_bos_token_id"),
        ("mbart50", hf.MBartForConditionalGeneration, hf.MBart50Tokenizer, "de_DE", "forced_bos_token_id"),
        ("mbart", hf.MBartForConditionalGeneration, hf.MBartTokenizer, "de_DE", "decoder_start_token_id"),
    ]:
        own = tokenizer(pieces, src_lang="fra_Latn" if name == "nllb" else "fr_XX")
        shape = SHAPE | {"decoder_start_token_id": 2}
        yield name, *built(kind, own, **shape), "{}", {option: own.convert_tokens_to_ids(target)}
    t5 = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2, "initializer_factor": 3.0}
    tokenizer = hf.T5Tokenizer(pieces, extra_ids=0, legacy=False)
    model = built(hf.T5ForConditionalGeneration, tokenizer, decoder_start_token_id=0, **t5)
    yield "t5", *model, "translate French to German: {}", {}
    llama = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    tokenizer = hf.LlamaTokenizer(pieces, chat_template=CHAT, legacy=False, add_bos_token=False)
    prompt = "ba Translate this French text into German. Answer with the translation alone.\n\n{} dei kou"
    yield "chat", *built(hf.LlamaForCausalLM, tokenizer, initializer_range=1.0, **llama), prompt, {}


def direct(tokenizer, model, text, options):
    ids = torch.tensor([tokenizer(text)["input_ids"]], device=DEVICE)
    found = model.eval().to(DEVICE).generate(ids, max_new_tokens=runaway_length(ids.size(1)), **options)[0]
    start = 1 if model.config.is_encoder_decoder else ids.size(1)
    return tokenizer.decode(found[start:], skip_special_tokens=True)


def compared(folder):
    torch.manual_seed(0)
    for name, tokenizer, model, prompt, options in families(folder):
        model.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
        saved = hf.AutoTokenizer.from_pretrained(folder / name)
        expected = [direct(saved, model, prompt.format(line), options) for line in TESTED]
        if hasattr(tokenizer, "src_lang"):  # the source's language must come from us
            tokenizer.src_lang = {"m2m": "en", "nllb": "eng_Latn"}.get(name, "en_XX")
            tokenizer.save_pretrained(folder / name)
        outputs = dict(Generator(HuggingFace(str(folder / name), LANGUAGES), DEVICE)(TESTED))
        yield (
            name,
            {"inputs": TESTED, "direct": expected, "ours": [outputs[at].text for at in sorted(outputs)]},
        )


def texts(folder, lines=TESTED):
    try:
        outputs = dict(Generator(HuggingFace(str(folder), LANGUAGES), DEVICE)(lines))
    except UserError as error:
        return str(error)
    return [outputs[at].text for at in sorted(outputs)]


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
    model.save_pretrained(
        path,
        state_dict={f"inner.{name}": each for name, each in model.state_dict().items()},
        safe_serialization=False,
    )
    yield "renamed", texts(path)
    model, path = saved("adapter")
    adapted = peft.get_peft_model(
        model, peft.LoraConfig(r=2, target_modules=["q", "v"], init_lora_weights=False)
    )
    adapted.save_pretrained(path)
    tokenizer = hf.AutoTokenizer.from_pretrained(path)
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
    usual, t5.tokens_a_letter = t5.room_for_output(line, [0] * 50)[0], 3  # a script that is spelled in bytes
    yield "caps", [usual, t5.room_for_output(line, [0] * 50)[0]]


if __name__ == "__main__":
    print(json.dumps(dict(compared(Path(sys.argv[1]))) | dict(variations(Path(sys.argv[1])))))
