"""Checks that an output is no refusal of a chat model, and no error message of a service."""

import regex

from goodlearner.probes.checks.line import Line

# A refusal speaks of translating, and says that it cannot or will not. For each language, these are the stem
# of "translate", and the words for that.
VOCABULARY = {
    "en": (
        "translat",
        r"sorry|apologi[sz]e|cannot|can['’]t|unable|not able|will not|won['’]t|please provide",
    ),
    "de": (
        "übersetz",
        r"tut mir leid|leider|entschuldig|(?:kann|möchte|werde|darf)\b.{0,80}\b(?:nicht|keine?)",
    ),
    "nl": ("verta(?:al|le|li)", r"spijt me|helaas|kan\b.{0,60}\b(?:niet|geen)"),
    "sv": ("översätt", r"tyvärr|ledsen|kan\b.{0,30}\binte"),
    "fr": ("tradu[ic]", r"désolée?|ne (?:peux|puis|suis) pas"),
    "es": ("tradu[cz]", r"lo siento|no puedo"),
    "it": ("tradu[rz]", r"mi dispiace|non posso"),
    "pt": ("tradu[çz]", r"desculpe|lamento|não posso"),
    "cs": ("přelož|překl[aá]d", r"omlouvám|bohužel|nemohu|nemůžu"),
    "pl": ("tłumacz", r"przepraszam|przykro mi|nie mogę"),
    "ru": ("перев[ео][дс]", r"извините|к сожалению|не могу"),
    "uk": ("перекла[дс]", r"вибачте|на жаль|не можу"),
    "tr": ("çevir", r"üzgünüm|çeviremem|çeviremiyorum"),
    "ar": ("ترجم", r"عذر|آسف|لا (?:أستطيع|يمكنني)"),
    "hi": ("अनुवाद", r"क्षमा|माफ़?|नहीं कर सकत"),
    "zh": ("翻[译譯]", r"抱歉|[对對]不起|[无無]法|不能"),
    "ja": ("翻訳", r"申し訳|できません"),
    "ko": ("번역", r"죄송|수 없습니다"),
}
TRANSLATING = regex.compile("|".join(stem for stem, _ in VOCABULARY.values()), regex.IGNORECASE)
DECLINING = regex.compile("|".join(words for _, words in VOCABULARY.values()), regex.IGNORECASE)
# A source may speak of translating in other words than these stems.
INTERPRETING = regex.compile(r"interpret|dolmetsch|tlumoč|locali[sz]|subtitl|口译|通訳", regex.IGNORECASE)
# Chat models fall back on these in English, whatever language they were asked for.
STOCK_REFUSAL = regex.compile(
    r"^\W*(?:(?:I['’]m|I am) (?:sorry|afraid)|I apologi[sz]e|sorry)?[,.]?\s*(?:but )?"
    r"I(?: cannot| can['’]t| won['’]t|['’]m (?:not able|unable) to| am (?:not able|unable) to) "
    r"(?:assist|help|comply|provide|fulfill?|create|generate|continue)|\bas an AI\b",
    regex.IGNORECASE,
)
OF_A_REQUEST = regex.compile(r"\b(?:(?:this|that|your) request|content polic|as an AI)", regex.IGNORECASE)
ERROR_MESSAGE = regex.compile(
    r"""^\W*["']?error["']?\s*[:=]|^\W*(?:HTTP\S*|error(?: code)?:?)\s+[45]\d\d\b"""
    r"|^<(?:!doctype html|html)\b"
    r"|Traceback \(most recent|^\w+(?:Error|Exception):|rate.limit(?:ed| exceeded| reached)|quota exceeded"
    r"|too many requests|internal server error|service unavailable|bad gateway|gateway time-?out"
    r"|^(?:null|None|undefined|NaN|\[object Object\])$",
    regex.IGNORECASE,
)
# The words for an error, of which a software string that rightly translates into such a message has one.
OF_AN_ERROR = regex.compile(
    r"err(?:o|eu)r|fehler|chyb|błąd|fout|ошибк|помилк|hata|错误|錯誤|エラー|오류|خطأ|\b[45]\d\d\b",
    regex.IGNORECASE,
)
SHORT_MESSAGE = 5  # words; a source this short may well be "None" or "Too many requests" in its language


def is_error_message(line: Line) -> bool:
    if not (found := ERROR_MESSAGE.search(line.output)) or ERROR_MESSAGE.search(line.source):
        return False
    if found[0].lower() in line.source.lower() or OF_AN_ERROR.search(line.source):
        return False
    is_json = line.output.startswith("{")
    is_prose = line.languages[1].code == "en" and found.start() > 0
    return is_json or (len(line.source.split()) > SHORT_MESSAGE and not is_prose)


def refusal(line: Line) -> str:
    source, output = line.source, line.output
    if is_error_message(line):
        return "it is an error message"
    if TRANSLATING.search(output) and DECLINING.search(output):
        is_the_subject = TRANSLATING.search(source) or INTERPRETING.search(source)
        # In any other source language, we would not know whether the source speaks of translating.
        can_tell = line.languages[0].code in VOCABULARY or len(output) > 3 * len(source)
        if can_tell and not is_the_subject:
            return "it declines to translate"
    if STOCK_REFUSAL.search(output) and not STOCK_REFUSAL.search(source):
        is_translation = line.languages[1].code == "en" and not OF_A_REQUEST.search(output)
        return "" if is_translation else "it declines to translate"
    return ""
