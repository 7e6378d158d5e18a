"""What each probe accepts, on outputs that were written by hand."""

from datetime import date, time
from decimal import Decimal

import pytest
from numpy.random import default_rng

from goodlearner.core.descriptions.languages import standard
from goodlearner.core.errors import UserError
from goodlearner.core.secrets import default_labels
from goodlearner.probes.answers import percentage
from goodlearner.probes.kinds.copying import Markup, Terms
from goodlearner.probes.kinds.names import is_copied
from goodlearner.probes.kinds.numbers import Numbers
from goodlearner.probes.languages import other_language
from goodlearner.probes.material import Trial
from goodlearner.probes.systems.in_transformers.language_codes import code_among
from goodlearner.probes.systems.naming import named_language
from goodlearner.probes.test_set import TestSet

MONEY = "1,234,567.89", Decimal("1234567.89")
DAY, HOUR = ("3/23/2035", date(2035, 3, 23)), ("14:37", time(14, 37))


def into(language):
    return TestSet(["a"], None, (standard("en"), standard(language)))


@pytest.mark.parametrize(
    ("number", "language", "right", "wrong"),
    [
        (
            MONEY,
            "de",
            ["1.234.567,89", "1 234 567,89", "1234567,89"],
            ["1 234.67.89", "1.234.567", "1.234.567.89", "11.234.567,89"],
        ),
        (MONEY, "fr", ["1\u202f234\u202f567,89 $", "1,234,567.89"], ["1 234 567,8"]),
        (MONEY, "zh", ["123万4567.89", "123.456789万"], ["123万"]),
        (MONEY, "hi", ["12,34,567.89", "१२,३४,५६७.८९"], ["12,34,567"]),
        (("4817", Decimal(4817)), "de", ["(4817).", "4.817"], ["48170", "4817,5", "481"]),
        (("27.35", Decimal("27.35")), "cs", ["27,35"], ["2735", "27,3", "27 35"]),
        (
            DAY,
            "de",
            ["23.03.2035", "23. März 2035", "2035-03-23", "23.3.35"],
            ["23.04.2035", "23. Mai 2035", "3/23"],
        ),
        (DAY, "cs", ["23. března 2035", "23. 3. 2035"], ["23. 3. 2036"]),
        (DAY, "zh", ["2035年3月23日"], ["2035年3月2日"]),
        (HOUR, "de", ["14.37 Uhr", "14 Uhr 37"], ["14:73", "2:37"]),
        (HOUR, "fr", ["14 h 37", "14h37"], ["14 h"]),
        (HOUR, "zh", ["下午2:37", "14点37分"], ["上午2:37"]),
    ],
)
def test_a_number_may_be_written_in_either_languages_way(number, language, right, wrong):
    trial = Trial("", (0,), *number)
    assert [
        each for each in right + wrong if Numbers(into(language)).is_kept(trial, f"es {each} ist")
    ] == right


@pytest.mark.parametrize(
    ("planted", "right", "wrong"),
    [
        (
            "<b><i>Save</i></b>",
            "Jetzt <b><i>Speichern</i></b>",
            ["b>i>Speichern/i>/b>", "<b><i>Speichern</b></i>", "</b><i>S</i><b>", "< b><i>S</i></b>"],
        ),
        ("{0}", "Es sind {0}.", ["Es sind { 0 }.", "{{0}}", "{0} und {0}", "0"]),
        (
            "https://example.org/ka/12",
            "(https://example.org/ka/12).",
            ["https: //example.org/ka/12", "https://example.org/ka/123"],
        ),
    ],
)
def test_markup_is_kept_letter_for_letter_and_tags_nest(planted, right, wrong):
    trial = Trial(f"Press {planted}.", (0,), planted)
    assert [each for each in [right, *wrong] if Markup(into("de")).is_kept(trial, each)] == [right]


@pytest.mark.parametrize(
    ("term", "right", "wrong"),
    [
        ("Drucker", ["des Druckers", "Der Laserdrucker"], ["Druck", "Printer"]),
        ("pevný disk", ["na pevném disku"], ["na disku"]),
        ("Tor", ["die Tore"], ["der Motor"]),
        ("打印机", ["这台打印机坏了"], ["打印"]),
    ],
)
def test_a_term_may_have_an_ending(term, right, wrong):
    trial = Trial("", (0,), "", (term,))
    assert [each for each in right + wrong if Terms(into("de")).is_kept(trial, each)] == right


@pytest.mark.parametrize(
    ("language", "right", "wrong"),
    [
        ("fi", ["Lähetin sen Kalomille.", "Kalomin kanssa"], ["Kalmille", "Kalomelle", "Kalom"]),
        ("cs", ["s Kalomim", "o Kalomě"], ["Kalom", "Kalumi"]),
        ("de", ["Kalomis Haus", "(Kalomi)"], ["Kalomimi", "Kalome"]),
    ],
)
def test_a_name_may_be_inflected_but_its_stem_must_be_whole(language, right, wrong):
    assert [each for each in right + wrong if is_copied("Kalomi", each, standard(language))] == right


@pytest.mark.parametrize(
    ("text", "language", "found"),
    [
        ("Vlak do hlavního města přijede až zítra večer.", "de", "Czech"),
        ("Der Zug nach Praha hlavní nádraží kommt erst morgen an.", "de", ""),
        ("The train will not arrive until tomorrow.", "zh", "English"),
        ("这趟开往 San Francisco 的火车明天晚上才到。", "zh", ""),
        ("Voz za glavni grad stiže tek sutra uveče.", "sr-Latn", ""),
    ],
)
def test_only_a_clearly_foreign_sentence_is_called_so(text, language, found):
    assert other_language(text, standard(language)) == found


def test_pooling_many_inputs_keeps_the_width_of_an_interval():
    """That of 12,000 throws of a die, in percent."""
    sample = percentage(default_rng(0).integers(6, size=12_000) == 0)
    assert sample[1:].std() == pytest.approx(100 * (5 / 36 / 12_000) ** 0.5, rel=0.1)


def test_a_default_label_holds_no_argument_and_no_variable():
    commands = ["A=1 B='x y' ./bin/client --key k", "client k2", "$CLIENT", 'A="x\\" k" client', "KEY=k"]
    assert default_labels([f"cmd:{each}" for each in commands]) == [
        *("cmd:client (1)", "cmd:client (2)"),
        *("cmd: (1)", "cmd: (2)", "cmd: (3)"),
    ]


def test_a_models_language_is_the_standard_variety_in_the_script_that_was_asked_for():
    nllb = ["pbt_Arab", "ydd_Hebr", "kmr_Latn", "plt_Latn", "gaz_Latn", "ory_Orya", "quy_Latn", "srp_Cyrl"]
    assert [
        code_among(named_language(each), nllb) for each in ["ps", "yi", "ku", "mg", "om", "or", "qu", "sr"]
    ] == nllb
    assert code_among(named_language("zh-TW"), ["cmn_Hans", "cmn_Hant", "yue"]) == "cmn_Hant"
    with pytest.raises(UserError, match="no language `sr-Latn`"):
        code_among(named_language("sr-Latn"), nllb)
