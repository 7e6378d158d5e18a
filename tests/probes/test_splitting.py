import pytest

from goodlearner.descriptions.languages import standard
from goodlearner.systems.splitting import joined, pieces_of, word_count
from properties import given, st

TEXTS = st.lists(st.sampled_from([*"ab.,;?我们。，กาん", " ", " ", "Dr. ", "é", "“"]), max_size=80).map(
    "".join
)


@given(TEXTS, st.integers(1, 6))
def test_pieces_fit_and_together_are_the_line(text, most):
    pieces = pieces_of(line := " ".join(text.split()), most)
    assert "".join(pieces) == line and all(word_count(piece) <= most for piece in pieces)


@pytest.mark.parametrize(
    ("line", "pieces"),
    [
        ("Dr. Smith came. He left, fast.", ["Dr. Smith came. ", "He left, fast."]),
        ("One, two, three four five, six", ["One, two, ", "three four five, six"]),
        ("a b c d e f", ["a b c ", "d e f"]),
        ("Short. Enough.", ["Short. Enough."]),
    ],
)
def test_cuts_fall_at_sentences_then_clauses_then_spaces(line, pieces):
    assert pieces_of(line, 4, standard("en")) == pieces


def test_pieces_are_joined_as_the_target_language_is_written():
    assert joined(["你好。", "再见。"], standard("zh")) == "你好。再见。"
    assert joined(["Hello.", "", "Bye."], standard("en"), ["你好。", "嗯。", "再见。"]) == "Hello. Bye."
