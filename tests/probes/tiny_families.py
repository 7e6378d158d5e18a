"""Beside transformers 4: saves a tiny model of each older family, and prints what `generate` makes of it."""

import json
import random
import sys
from pathlib import Path

import sentencepiece
import torch
import transformers as hf

from goodlearner.core.translator import runaway_length

WORDS = [first + second for first in "bdklmnpst" for second in ("a", "ei", "ou")]
LINES = [" ".join(random.Random(seed).choices(WORDS, k=1 + seed % 7)) for seed in range(200)]
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
TESTED = LINES[:4]
CHAT = "ba {{ messages[0].content }} dei{% if add_generation_prompt %} kou{% endif %}"
SHAPE = {"d_model": 16, "init_std": 1.0, "forced_eos_token_id": None, "max_position_embeddings": 200} | {
    f"{stack}_{name}": value
    for stack in ("encoder", "decoder")
    for name, value in [("layers", 1), ("attention_heads", 2), ("ffn_dim", 16)]
}


def families(folder):
    """A tokeniser and a model, with the prompt and the options that the family's documentation gives."""
    as_in_t5 = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1}
    for name, options in [
        ("pieces", {}),
        ("merges", {"model_type": "bpe", "user_defined_symbols": ["\n"]}),
        ("t5", as_in_t5),
        ("t5_bpe", as_in_t5 | {"model_type": "bpe"}),
    ]:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter([*LINES, "ATFGEabcdefghijklmnopqrstuvwxyz:."]),
            model_prefix=folder / name,
            vocab_size=60,
            minloglevel=2,
            character_coverage=1,
            **options,
        )
    merges = str(folder / "merges.model")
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
        own = tokenizer(
            merges if name == "nllb" else pieces, src_lang="fra_Latn" if name == "nllb" else "fr_XX"
        )
        shape = SHAPE | {"decoder_start_token_id": 2}
        yield name, *built(kind, own, **shape), "{}", {option: own.convert_tokens_to_ids(target)}
    t5 = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2, "initializer_factor": 3.0}
    for name in ("t5", "t5_bpe"):
        tokenizer = hf.T5Tokenizer(str(folder / f"{name}.model"), extra_ids=0, legacy=False)
        model = built(hf.T5ForConditionalGeneration, tokenizer, decoder_start_token_id=0, **t5)
        yield name, *model, "translate French to German: {}", {}
    llama = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    llama |= {"rope_theta": 50.0}
    tokenizer = hf.LlamaTokenizer(merges, chat_template=CHAT, legacy=False, add_bos_token=False)
    prompt = "ba Translate this French text into German. Answer with the translation alone.\n\n{} dei kou"
    yield "chat", *built(hf.LlamaForCausalLM, tokenizer, initializer_range=1.0, **llama), prompt, {}


def direct(tokenizer, model, text, options):
    ids = torch.tensor([tokenizer(text)["input_ids"]], device=DEVICE)
    found = model.eval().to(DEVICE).generate(ids, max_new_tokens=runaway_length(ids.size(1)), **options)[0]
    start = 1 if model.config.is_encoder_decoder else ids.size(1)
    return tokenizer.decode(found[start:], skip_special_tokens=True)


def saved(folder):
    torch.manual_seed(0)
    for name, tokenizer, model, prompt, options in families(folder):
        if name == "nllb":  # or it would write nothing but its 200 language codes
            model.get_input_embeddings().weight.data[tokenizer.all_special_ids] *= 0.5
        model.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
        tokenizer = hf.AutoTokenizer.from_pretrained(folder / name)
        yield name, [direct(tokenizer, model, prompt.format(line), options) for line in TESTED]
        if hasattr(tokenizer, "src_lang"):  # the source's language must come from us
            tokenizer.src_lang = {"m2m": "en", "nllb": "eng_Latn"}.get(name, "en_XX")
        tokenizer.save_pretrained(folder / name)


if __name__ == "__main__":
    print(json.dumps(dict(saved(Path(sys.argv[1])))))
