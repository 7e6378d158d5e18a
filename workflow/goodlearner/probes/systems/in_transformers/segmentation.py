"""Keeps a SentencePiece model of the BPE type from being read as a unigram model.

transformers 5 takes the algorithm from the tokeniser's class, such as T5's, and not from the file. The model
would then get other subwords than it was trained on, with no error.
"""

from pathlib import Path
from typing import Any


def with_its_own_algorithm(tokenizer: Any) -> Any:
    """Return the tokeniser, or one that applies BPE if its SentencePiece file was trained for that."""
    from sentencepiece.sentencepiece_model_pb2 import ModelProto, TrainerSpec  # type: ignore[attr-defined]
    from tokenizers import AddedToken, models
    from transformers import TokenizersBackend
    from transformers.tokenization_utils_base import generate_merges

    backend, file = getattr(tokenizer, "backend_tokenizer", None), getattr(tokenizer, "vocab_file", None)
    if not (backend and isinstance(backend.model, models.Unigram) and file and Path(file).suffix == ".model"):
        return tokenizer
    trained = ModelProto.FromString(Path(file).read_bytes())
    if trained.trainer_spec.model_type != TrainerSpec.BPE:
        return tokenizer
    ids, scores = tokenizer.get_vocab(), {each.piece: each.score for each in trained.pieces}
    merges = generate_merges({piece: ids[piece] for piece in scores if piece in ids}, scores)
    backend.model = models.BPE(ids, merges, unk_token=tokenizer.unk_token, fuse_unk=True)
    backend.add_tokens(
        [AddedToken(each, normalized=False) for each in trained.trainer_spec.user_defined_symbols]
    )
    if hasattr(tokenizer, "src_lang"):  # only its own class can set the languages
        return tokenizer
    # Under its old class, a saved copy would be read as a unigram model again.
    kept = {"model_max_length": tokenizer.model_max_length, "chat_template": tokenizer.chat_template}
    return TokenizersBackend(tokenizer_object=backend, **kept, **tokenizer.special_tokens_map)
