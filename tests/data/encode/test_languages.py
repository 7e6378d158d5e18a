"""Any language goes to ids and back, and is scored as the field scores it."""

import random

import pytest
import sacrebleu

from goodlearner.core.descriptions.corpora import Encoded, Subwords
from goodlearner.core.descriptions.data import CorpusSurvey
from goodlearner.core.descriptions.languages import Language, standard
from goodlearner.core.lines import tidy
from goodlearner.data.encode.arrays import Sentences
from goodlearner.data.encode.subwords import Joiner, word_encoder
from goodlearner.data.encode.words import WordSplitter
from goodlearner.metrics.scores import score, sentence_statistics
from making import corpus_of, make, own_corpus, pairs_in, write
from properties import given, st

SENTENCES = {
    "cs": ["„Vlak přijel,“ řekla – v roce 2004.", "Pište na jan@obec.cz/info?a=1 do 9:45, 80 km/h."],
    "en": ["It’s “half-past” ten… isn't it?", "See http://a.org/b_c#d (or 3+4=7) at 10:30."],
    "ru": ["«Поезд пришёл», — сказала она.", "Мы живём у реки."],
    "ar": ["وصل القطار، ثم غادر؛ هل رأيته؟", "نحن نسكن قرب النهر."],
    "fa": ["ما می‌رویم، شما چطور؟", "قطار امروز دیر رسید."],
    "hi": ["रेलगाड़ी आज देर से आई।", "हम नदी के पास रहते हैं।"],
    "th": ["รถไฟมาถึงช้าวันนี้", "เราอาศัยอยู่ใกล้แม่น้ำ ที่นั่น"],
    "km": ["រថភ្លើងមកដល់យឺតថ្ងៃនេះ។", "យើងរស់នៅជិតទន្លេ។"],
    "zh": ["火车今天晚点了，对吗？", "我们住在 3 号楼 河边。"],
    "ja": ["電車は今日「少し」遅れました。", "私たちは川の近くに住んでいます。"],
    "ko": ["기차가 오늘 늦게 도착했습니다.", "우리는 강 근처에 삽니다."],
}


@pytest.mark.parametrize(
    ("spellings", "tokenizer"),
    [
        ("ko kor ko_KR kor_Hang KO", "ko-mecab"),
        ("zh zho chi zh-CN zh_cn cmn_Hans zho_Hans zhs", "zh"),
        ("ja jpn ja_XX jpn_Jpan", "ja-mecab"),
        ("th tha tha_Thai", "char"),
        ("km khm khm_Khmr", "char"),
        ("cs ces cze cs_CZ ces_Latn", "13a"),
        ("fa fas pes_Arab", "13a"),
    ],
)
def test_every_spelling_is_one_language_with_the_fields_tokeniser(spellings, tokenizer):
    (language,) = set(map(standard, spellings.split()))
    references = SENTENCES[language.code]
    outputs = [references[0][:-4], references[1]]
    statistics = sentence_statistics("bleu", outputs, references, spellings.split()[1])
    assert f"tok:{tokenizer}" in statistics.signature
    stock = sacrebleu.corpus_bleu(outputs, [references], tokenize=tokenizer).score
    assert score("bleu", statistics.rows) == pytest.approx(stock) and 10 < stock < 100


def test_a_private_code_works_with_one_warning(tmp_path, capsys):
    make(corpus_of(tmp_path, languages=["src", "en"], train=[("Dobrý den.", "Good day.")]), tmp_path)
    assert capsys.readouterr().err.count("`src` is not the code of a known language") == 1


def test_the_split_does_not_depend_on_the_spelling(tmp_path):
    file = write(tmp_path / "a.tsv", [f"Věta {n}.\tLine {n}." for n in range(400)])
    corpora = [
        own_corpus(languages=languages, train=file) for languages in (["cs", "en"], ["ces", "eng_Latn"])
    ]
    assert len({str(make(each, tmp_path) and pairs_in(each, tmp_path, "test")) for each in corpora}) == 1


@pytest.mark.parametrize("language", SENTENCES)
def test_moses_gives_the_sentence_back(language):
    splitter = WordSplitter(language, moses=True)
    assert [splitter.join(splitter.split(line)) for line in SENTENCES[language]] == SENTENCES[language]


def test_moses_keeps_a_thai_word_with_its_marks():
    assert WordSplitter("th", moses=True).split("ที่นั่น น้ำ") == ["ที่นั่น", "น้ำ"]


WORDS = [
    "@-@",
    "e@-@",
    "@-",
    "-@x",
    "￭",
    "￭/￭",
    "d&apos;",
    "-",
    "li",
    "mail",
    "„",
    "1",
    ".",
    "&amp",
    "字",
    "&quot;",
]


@given(st.lists(st.sampled_from(WORDS), max_size=6), st.sampled_from(["cs", "en", "fr", "fi", "zh"]))
def test_any_words_are_joined_and_no_marker_is_left(words, language):
    assert not {"@", "￭"} & set(WordSplitter(language, moses=True).join(words))


def test_the_first_edition_no_longer_crashes():
    assert WordSplitter(Language("cs"), moses=True).join(["l&apos;", "-", "li"]) == "l' - li"


@pytest.fixture(scope="module")
def round_trip(tmp_path_factory):
    folder, pairs = tmp_path_factory.mktemp("ids"), [tuple(lines) for lines in SENTENCES.values()]
    ids = Encoded.alone(
        corpus_of(folder, train=[*pairs, ("<s> <0x41> <2cs>", "a▁b </s> @@")] * 3), Subwords("lossless", 300)
    )
    make(ids, folder)
    vocabulary, splitter = folder / ids.vocabularies[0].folder, WordSplitter("en", False, exact=True)
    encode, joiner = word_encoder(vocabulary, "lossless"), Joiner(vocabulary, "lossless")
    return lambda line: [
        token for word in splitter.split(line) for token in encode(word)
    ], lambda ids: splitter.join(joiner.words(ids))


TRICKY = st.sampled_from(
    ["▁", " ", "\u00a0", "\u3000", "\ufeff", "\ufffd", "<s>", "<unk>", "<0x41>", "<2cs>", "@@", "\u0301"]
)


@given(st.lists(st.one_of(TRICKY, st.text(st.characters(codec="utf-8"))), max_size=12).map("".join))
def test_any_text_goes_to_ids_and_back(round_trip, text):
    encode, decode = round_trip
    assert decode(encode(tidy(text))) == tidy(text)


@given(st.lists(st.integers(0, 400), max_size=20))
def test_any_ids_give_one_printable_line(round_trip, ids):
    line = round_trip[1](ids)
    assert "\n" not in line and "<0x" not in line and "<unk>" not in line and "\ufffd" not in line


@pytest.mark.parametrize("language", ["ru", "ar", "hi", "th", "km", "zh", "ja", "ko"])
def test_a_perfect_model_scores_100_also_on_characters_that_it_never_saw(language, tmp_path):
    seen, unseen = SENTENCES[language]
    corpus = corpus_of(tmp_path, languages=["en", language], train=[("A.", seen)], test=[("B.", unseen)])
    summary = make(CorpusSurvey(Encoded.alone(corpus, Subwords("lossless", 2000))), tmp_path)
    assert summary["splits"]["test"]["target"]["ceiling_bleu"] == 100


def test_a_known_character_can_stand_anywhere_and_a_loss_is_warned_about(tmp_path, capsys):
    train, known = [("Cats.", "猫很小。"), ("Dogs.", "狗很大。")] * 2, [("Dots.", "很小很大猫")]
    for test, unknown in [(known, 0), ([("Dots.", "很小很大鸟很小")], 1)]:
        corpus = corpus_of(tmp_path, languages=["en", "zh"], train=train, test=test)
        assert (
            make(Encoded.alone(corpus, Subwords("bpe", 9, True)), tmp_path)["test"]["zh"]["unknown"]
            == unknown
        )
        assert ("even a perfect model would get only" in capsys.readouterr().err) == bool(unknown)


def test_punctuation_does_not_lengthen_a_word(tmp_path):
    generator = random.Random(0)
    train = [(generator.choice(["(cat),", "cat", "cat!"]), "x") for _ in range(50)]
    make(ids := Encoded.alone(corpus_of(tmp_path, train=train), Subwords("lossless", 50)), tmp_path)
    assert Sentences(tmp_path / ids.folder / "train.en").longest_words.max() == 1
