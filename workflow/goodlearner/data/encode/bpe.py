"""Learns the same BPE merges as subword-nmt (Sennrich et al., 2016), but finds each one in a heap.

A word is held as a string with one character for each of its symbols, so that a merge is `str.replace`.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from operator import add

WORD_END = "</w>"
RAREST = 2  # pair that is merged


def descending(symbol: str) -> tuple[int, ...]:
    """Return a key that sorts symbols in reverse order."""
    return (*(-ord(letter) for letter in symbol), 1)


def learn_merges(word_counts: Mapping[str, int], most: int) -> Iterator[tuple[str, str]]:
    """Yield up to `most` merges.

    The most frequent pair comes first, and among equals the last in the alphabet.
    """
    codes: dict[str, str] = defaultdict(lambda: chr(len(codes)))
    words = ["".join(codes[symbol] for symbol in (*word[:-1], word[-1] + WORD_END)) for word in word_counts]
    weights = list(word_counts.values())
    symbols = {code: symbol for symbol, code in codes.items()}
    order = {code: descending(symbol) for code, symbol in symbols.items()}

    counts: Counter[str] = Counter()
    holders: dict[str, list[int]] = defaultdict(list)  # the words that have, or had, a pair
    for index, word in enumerate(words):
        for pair in map(add, word, word[1:]):
            counts[pair] += weights[index]
            holders[pair].append(index)

    def entry(pair: str) -> tuple[int, tuple[int, ...], tuple[int, ...], str]:
        return -counts[pair], order[pair[0]], order[pair[1]], pair

    heap = sorted(map(entry, counts))
    while heap and most:
        negated, _, _, best = heapq.heappop(heap)
        if counts[best] < RAREST:
            continue
        if counts[best] != -negated:  # a count only falls once it is in the heap
            heapq.heappush(heap, entry(best))
            continue
        yield symbols[best[0]], symbols[best[1]]
        most -= 1
        merged, created = chr(len(symbols)), set()
        symbols[merged] = symbols[best[0]] + symbols[best[1]]
        order[merged] = descending(symbols[merged])
        for index in holders.pop(best):
            if best not in (word := words[index]):
                continue
            for pair in map(add, word, word[1:]):
                counts[pair] -= weights[index]
            words[index] = word = word.replace(best, merged)
            for pair in map(add, word, word[1:]):
                counts[pair] += weights[index]
                if merged in pair:
                    holders[pair].append(index)
                    created.add(pair)
        for pair in created:
            heapq.heappush(heap, entry(pair))
