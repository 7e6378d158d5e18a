"""Translates test.source with CTranslate2: `peer.py BEAM LENGTH_PENALTY MAX_LENGTH DEVICE`."""

import sys

sys.modules["torch"] = None  # type: ignore[assignment]  # only its converters need this slow import

from ctranslate2 import Translator  # noqa: E402

beam, penalty, length, device = sys.argv[1:]
Translator("peer", device, intra_threads=1).translate_file(
    "test.source",
    "peer.out",
    max_batch_size=32 if device == "cpu" else 128,
    beam_size=int(beam),
    length_penalty=float(penalty),
    max_decoding_length=int(length),
)
