"""Orders training sentences by their likeness to the holdout split (thesis section 4.2.1)."""

import tempfile
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from goodlearner.core.descriptions.data import DatasetView, Ranking
from goodlearner.core.files import Json, atomically
from goodlearner.core.workspace import Workspace
from goodlearner.data.encode.arrays import Sentences
from goodlearner.data.select import kenlm
from goodlearner.data.select.selection import RANKED_LINES, sentences_of

COSINES_AT_ONCE = 2**23


def as_words(sentences: Sentences) -> Iterator[str]:
    """Yield each sentence as its ids in text, so that no tool can take a subword for a marker or change its
    case.
    """
    return (" ".join(map(str, sentences[line])) for line in range(len(sentences)))


def tfidf_similarity(holdout: Iterable[str], sentences: Iterable[str]) -> np.ndarray:
    """Return each sentence's highest TF-IDF cosine with a holdout sentence.

    IDF comes from the holdout alone.
    """
    from sklearn.feature_extraction.text import TfidfVectorizer  # slow to import

    vectorizer = TfidfVectorizer(analyzer=str.split)
    documents = vectorizer.fit_transform(holdout).T.tocsr()
    sentences, highest = iter(sentences), []
    while chunk := list(islice(sentences, max(1, COSINES_AT_ONCE // documents.shape[1]))):
        highest.append((vectorizer.transform(chunk) @ documents).toarray().max(axis=1))
    return np.concatenate(highest).round(12)  # so that equal sentences tie


def similarity(step: Ranking, workspace: Workspace) -> np.ndarray:
    language = step.language or step.corpus.languages[0]
    train, holdout = (
        sentences_of(DatasetView(step.corpus, split, None, language), "target", workspace)
        for split in ("train", "holdout")
    )
    if step.method == "random":
        return np.zeros(len(train))
    if step.method == "tfidf":
        return tfidf_similarity(as_words(holdout), as_words(train))
    programs = kenlm.programs(workspace.environments.get("kenlm"))
    with tempfile.TemporaryDirectory(dir=workspace.folder(step)) as scratch:
        totals = kenlm.log_probabilities(programs, as_words(holdout), as_words(train), Path(scratch))
    assert len(totals) == len(train)
    return totals if step.method == "lm" else totals / (train.lengths + 1)


def most_similar_first(scores: np.ndarray, seed: int = 0) -> np.ndarray:
    """Return the line numbers by falling score.

    Ties fall at random, as a corpus's order may follow its sources.
    """
    shuffled = np.random.default_rng(seed).permutation(len(scores))
    return shuffled[np.argsort(-scores[shuffled], kind="stable")]


def run(step: Ranking, workspace: Workspace) -> Json:
    scores = similarity(step, workspace)
    with atomically(workspace.folder(step) / RANKED_LINES) as partial:
        np.save(partial, most_similar_first(scores, step.seed))
    return {"pairs": len(scores), "score_deciles": np.quantile(scores, np.linspace(0, 1, 11)).tolist()}


def prefetch(step: Ranking, workspace: Workspace) -> None:
    if step.method.startswith("lm"):
        kenlm.programs(workspace.environments.get("kenlm"))
