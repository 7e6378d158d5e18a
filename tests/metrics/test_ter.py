import random

import sacrebleu

from goodlearner.metrics.ter import TER
from properties import given, st


def statistics(kind, output, references):
    return kind()._extract_corpus_statistics([output], [[each] for each in references])


@given(st.lists(st.lists(st.sampled_from("abcdef"), max_size=20).map(" ".join), min_size=2, max_size=3))
def test_the_statistics_are_sacrebleus(lines):
    output, *references = lines
    assert statistics(TER, output, references) == statistics(sacrebleu.TER, output, references)


def test_also_where_the_best_alignment_lies_far_from_the_diagonal():
    """There sacrebleu's own distance is above the true one."""
    generator = random.Random(0)
    for _ in range(6):
        words = [str(generator.randrange(60)) for _ in range(70)]
        output = " ".join([*words[30:60], *generator.sample(words, 8), *(f"x{each}" for each in range(30))])
        assert statistics(TER, output, [" ".join(words)]) == statistics(
            sacrebleu.TER, output, [" ".join(words)]
        )


def test_the_signature_is_sacrebleus():
    ours, stock = TER(), sacrebleu.TER()
    assert ours.corpus_score(["b a"], [["a b"]]).score == stock.corpus_score(["b a"], [["a b"]]).score == 50
    assert str(ours.get_signature()) == str(stock.get_signature())
