"""Made-up sentences, and a translator that knows their words. As a command, its argument names its fault."""

import random
import re
import sys

PARTS = """
Yesterday|Gestern|Včera
In the morning|Am Morgen|Ráno
After 12 long days|Nach 12 langen Tagen|Po 12 dlouhých dnech
Last winter|Im letzten Winter|Minulou zimu
Finally|Endlich|Konečně
Despite the rain|Trotz des Regens|Navzdory dešti

our neighbour|unser Nachbar|náš soused
the old teacher|der alte Lehrer|starý učitel
nobody|niemand|nikdo
a young doctor|ein junger Arzt|mladý lékař
my brother|mein Bruder|můj bratr
the driver|der Fahrer|řidič
every customer|jeder Kunde|každý zákazník

bought|kaufte|koupil
painted|bemalte|namaloval
repaired|reparierte|opravil
described|beschrieb|popsal
sold|verkaufte|prodal
found|fand|našel
photographed|fotografierte|vyfotografoval
lost|verlor|ztratil

a small table|einen kleinen Tisch|malý stůl
25 green chairs|25 grüne Stühle|25 zelených židlí
the window|das Fenster|okno
your bicycle|dein Fahrrad|tvoje kolo
three boxes|drei Schachteln|tři krabice
this wardrobe|diesen Schrank|tuto skříň
an umbrella|einen Regenschirm|deštník

behind the station|hinter dem Bahnhof|za nádražím
without any help|ohne jede Hilfe|bez jakékoli pomoci
for his daughter|für seine Tochter|pro svou dceru
in the big city|in der großen Stadt|ve velkém městě
with great care|mit viel Sorgfalt|s velkou péčí
because it was cheap|weil es billig war|protože to bylo levné
before the holidays|vor den Ferien|před prázdninami
near the river|nahe am Fluss|blízko řeky
"""
CHOICES = [[each.split("|") for each in part.splitlines()] for part in PARTS.strip().split("\n\n")]
GERMAN = {phrase[0]: phrase[1] for part in CHOICES for phrase in part}
PHRASE = re.compile("|".join(sorted(GERMAN, key=len, reverse=True)), re.IGNORECASE)


def sentences(count, language):
    found = []
    for seed in range(count):
        generator = random.Random(seed)
        phrases = [*map(generator.choice, CHOICES[:-1]), *generator.sample(CHOICES[-1], seed % 5)]
        found.append(" ".join(phrase[["en", "de", "cs"].index(language)] for phrase in phrases) + ".")
    return found


def translated(line):
    return PHRASE.sub(lambda found: GERMAN.get(found[0]) or GERMAN.get(found[0].capitalize(), found[0]), line)


def faulty(words, fault="none", level="0"):
    match fault:
        case "cuts":
            return words[: int(level)]
        case "repeats":
            return words * 3 if len(words) <= int(level) else words
        case "pads":
            return words + [f"und{number}" for number in range(int(level))]
        case "mangles":
            is_name = re.compile(rf"[A-Z][aeiou]([^aeiou][aeiou]){{{int(level) // 2 - 1},}},?").fullmatch
            return [word[:-3] if is_name(word) else word for word in words]
    return words


if __name__ == "__main__":
    for line in sys.stdin:
        print(*faulty(translated(line).split(), *sys.argv[1:3]), flush=True)
