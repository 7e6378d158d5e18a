from sklearn.feature_extraction.text import TfidfVectorizer

from goodlearner.data.near_duplicates import near_duplicates
from making import corpus_of, make
from properties import given, st

LINES = st.lists(
    st.lists(st.sampled_from(["aa", "bb", "cc", "Dd", "dd!", "ee"]), min_size=1, max_size=7).map(" ".join),
    min_size=1,
)


@given(LINES, LINES)
def test_equals_the_cosines_of_scikit_learn(tested, training):
    training = [*training, "aa bb cc dd ee"]  # so that both know every word
    vectors = TfidfVectorizer().fit(training)
    highest = (vectors.transform(tested) @ vectors.transform(training).T).toarray().max(axis=1)
    assert near_duplicates(tested, lambda: training) == (highest >= 0.9 - 1e-9).tolist()


def test_a_script_without_spaces():
    training = ["我们明天早上在火车站门口见面然后一起去学校上课", "天气很好"]
    assert near_duplicates([training[0] + "。", "我们后天去公园"], lambda: training) == [True, False]


def test_near_copies_of_test_sentences_are_warned_about(tmp_path):
    train = [("Open the file now.", "Otevřete soubor."), ("Close it.", "Zavřete to.")]
    corpus = corpus_of(
        tmp_path, train=train, test=[("open the file, now", "Otevřete ho."), ("Wait.", "Čekejte.")]
    )
    assert "1 of the 2 test sentences have a near-duplicate" in make(corpus, tmp_path)["warnings"][0]
