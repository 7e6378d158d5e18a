import pytest

from goodlearner.core.descriptions.languages import standard
from goodlearner.probes.measures import word_count
from goodlearner.probes.splitting import joined, pieces_of
from properties import given, st

TEXTS = st.lists(
    st.sampled_from([*"ab.,;?我们。，กาん", " ", " ", "Dr. ", "A", "\xa0", "\u2009", "é", "“"]), max_size=80
).map("".join)


@given(TEXTS, st.integers(1, 6))
def test_pieces_fit_and_together_are_the_line(text, most):
    pieces = pieces_of(line := text.strip(), most)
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


@pytest.mark.parametrize(
    ("language", "first", "second"),
    [
        ("de", "Sie wohnt seit Jahren im 3. Stock. ", "Er wohnt im 12. Stock."),
        ("hu", "Az 1999. évi törvény 4. pontja rövid. ", "Mindenki ismeri ezt."),
        ("fr", "Ce matin, M. Petit est venu tôt. ", "Il repart ce soir."),
    ],
)
def test_no_piece_ends_at_an_ordinal_or_an_initial(language, first, second):
    assert pieces_of(first + second, 8, standard(language)) == [first, second]


@pytest.mark.parametrize("space", "\xa0\u2009\u202f")
def test_an_unusual_space_before_a_full_stop_is_text_like_any_other(space):
    line = f"A{space}. Then comes plan B{space}. Both of them fail."
    assert "".join(pieces_of(line, 3)) == line


def test_an_abbreviation_before_a_number_ends_no_sentence():
    pieces = pieces_of("Wyjeżdżamy o godz. 8 rano. Wracamy bardzo późno.", 6, standard("pl"))
    assert [each.strip() for each in pieces] == ["Wyjeżdżamy o godz. 8 rano.", "Wracamy bardzo późno."]
