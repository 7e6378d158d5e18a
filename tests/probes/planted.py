"""A translator that copies its input, but for the fault that its arguments name."""

import sys


def faulty(words, fault, level):
    match fault:
        case "cuts":
            return words[:level]
        case "repeats":
            return words * 3 if len(words) <= level else words
        case "pads":
            return words + words[:level] * 10
        case "mangles":
            return [word[:-2] if word.istitle() and len(word.strip(",")) >= level else word for word in words]
    return words


if __name__ == "__main__":
    for line in sys.stdin:
        print(*faulty(line.split(), sys.argv[1], int(sys.argv[2])), flush=True)
