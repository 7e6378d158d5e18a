"""Each criterion, on made-up scores that must pass and that must fail."""

import numpy as np
import pytest

from goodlearner.core.descriptions.models import Model
from goodlearner.metrics.bootstrap import interval, over_seeds, resampled
from goodlearner.metrics.masks import entropy, modules_of
from goodlearner.pipeline.targets import configured_targets
from goodlearner.studies.claims import CLAIMS
from goodlearner.studies.claims.modularity import task_information
from goodlearner.studies.claims.verdicts import (
    Baseline,
    Condition,
    Part,
    Ruling,
    judge,
    judge_whole,
    on_published_values,
)
from goodlearner.studies.loading import load_config

PRODUCTS = configured_targets(load_config({}))
LENGTHS = [3, 8, 13, 18, 25] * 40  # one in each of the bins
SENTENCES = len(LENGTHS)


def text(quality, **columns):
    """BLEU is `quality`, which may depend on a sentence's length; so is the accuracy."""
    levels = [quality(length) if callable(quality) else quality for length in LENGTHS]
    sentences = {"output": [""] * SENTENCES, "target_length": LENGTHS}
    sentences["bleu"] = [[100, 100, *[level] * 4, *[100] * 4] for level in levels]
    sentences["chrf"] = [[100, 100, level] * 6 for level in levels]
    sentences["accuracy"] = [[row < level * SENTENCES / 100, 1] for row, level in enumerate(levels)]
    return {"sentences": sentences | columns}


def evaluation(**tests):
    return {"checkpoints": {"chosen": tests, "last": tests}}


def masked(quality, first=500, second=500):
    """Two tasks, in whose 1,000 decisions one module is on so often."""
    masks = [[{"block_type": "any", "layer": 1, "decisions": 1000, "on": [on]}] for on in (first, second)]
    many = {"output": [""] * 5000}
    return evaluation(
        a=text(quality, **many) | {"masks": masks[0]}, b=text(quality, **many) | {"masks": masks[1]}
    )


def parts_of(name, kind="thesis"):
    """`name` is a claim's, perhaps with the letter of a part."""
    return [
        part
        for claim in CLAIMS
        for part in claim.parts
        if part.kind == kind and name in (claim.name, claim.name + part.letter)
    ]


def verdict(name, made_up, seeds=1, kind="thesis"):
    def of_a_seed(part):
        return [
            (each.settings, {key: made_up(key, step) for key, step in each.steps_by_seed[1].items()})
            for each in map(PRODUCTS.get, part.targets)
        ]

    rulings = {
        part.letter: judge(part, [of_a_seed(part) for _ in range(seeds)]) for part in parts_of(name, kind)
    }
    return judge_whole(rulings).verdict


@pytest.mark.parametrize(
    ("short", "long", "expected"), [(36, 0, "supported"), (90, 0, "contradicted"), (0, 97, "contradicted")]
)
def test_edits_at_other_lengths(short, long, expected):
    def made_up(key, step):
        hits = [[row < level, 1] for level in (short, 97, long) for row in range(100)]
        lengths = [letters + 3 for letters in (8, 13, 18) for _ in range(100)]
        tested = {"sentences": {"accuracy": hits, "source_length": lengths}}
        return evaluation(**{name: tested for name, _ in step.tests})

    assert verdict("RQ1.1a", made_up) == expected


def by_distance(level):
    """Models of one bin, whose `level` depends on how many bins the sentence is longer than theirs."""

    def made_up(key, step):
        if not str(key).isdigit():
            return evaluation(test=text(level(None)))
        own = [5, 10, 15, 20, 30].index(int(key))
        return evaluation(test=text(lambda length: level(LENGTHS.index(length) - own)))

    return made_up


@pytest.mark.parametrize(
    ("shorter", "longer", "expected"),
    [
        (329, 42, "supported"),
        (100, 100, "contradicted"),
        (120, 42, "contradicted"),
        (329, 85, "contradicted"),
    ],
)
def test_outputs_keep_the_training_length(shorter, longer, expected):
    def made_up(key, step):
        written = by_distance(lambda away: 100 if abs(away or 0) < 2 else shorter if away < 0 else longer)
        rows = written(key, step)["checkpoints"]["chosen"]["test"]["sentences"]["bleu"]
        return evaluation(test=text(20, bleu=[[row[2], 100, *[20] * 4, *[100] * 4] for row in rows]))

    assert verdict("RQ1.1b", made_up) == expected


@pytest.mark.parametrize(
    ("shorter", "longer", "full", "expected"),
    [
        (9, 9, 20, "supported"),
        (9, 25, 20, "contradicted"),
        (25, 9, 20, "contradicted"),
        (9, 9, 4, "inconclusive"),
    ],
)
@pytest.mark.parametrize("kind", ["thesis", "control"])
def test_other_lengths_cost_quality(shorter, longer, full, expected, kind):
    near = {None: full, -1: 30, 0: 20, 1: 30}  # the next bin's model may win
    made_up = by_distance(lambda away: near.get(away) or (shorter if away < 0 else longer))
    assert verdict("RQ1.1c", made_up, kind=kind) == expected


def test_one_pair_of_bins_fails_only_the_control():
    made_up = by_distance(lambda away: {None: 20, 0: 20, 4: 21}.get(away, 9))
    assert (verdict("RQ1.1c", made_up), verdict("RQ1.1c", made_up, kind="control")) == (
        "supported",
        "contradicted",
    )


@pytest.mark.parametrize(
    ("ends_at", "expected"),
    [
        (lambda length: 11 if length < 13 else 15, "supported"),  # the edges of the bin (10, 15]
        (lambda length: 10 if length < 13 else 15, "contradicted"),
        (lambda length: 11 if length < 13 else 16, "contradicted"),
        (lambda length: length, "contradicted"),
    ],
)
def test_where_sentences_end(ends_at, expected):
    curves = [[0.001] * ends_at(length) + [0.9] for length in LENGTHS]
    assert verdict("RQ1.1d", lambda *_: evaluation(test=text(20, end_probabilities=curves))) == expected


@pytest.mark.parametrize(
    ("joined", "real", "expected"), [(18, 17, "supported"), (11, 17, "contradicted"), (30, 6, "inconclusive")]
)
def test_concatenation(joined, real, expected):
    def made_up(key, step):
        if isinstance(step, Model):  # the model that validates worse would decide otherwise
            return {"curve": [{"bleu": 9 if key[0] == "concat10" else 1}]}
        return evaluation(test=text({"concat10": joined, "10": 7, "30": real}.get(key, 40)))

    assert verdict("RQ1.1e", made_up) == expected


@pytest.mark.parametrize(
    ("method", "bleu", "expected"),
    [("tfidf", 29, "supported"), *((each, 27, "contradicted") for each in ("tfidf", "lm", "lm_per_token"))],
)
def test_similar_pairs(method, bleu, expected):
    def made_up(key, _):
        return evaluation(test=text({method: bleu}.get(key[0], 30) if key[2] else 40))

    assert verdict("RQ1.2", made_up) == expected


def test_the_control_for_similar_pairs_compares_at_equal_lengths():
    def made_up(key, _):
        return evaluation(test=text({"lm_control": 34}.get(key[0], 30) if key[2] else 40))

    assert (verdict("RQ1.2", made_up), verdict("RQ1.2", made_up, kind="control")) == (
        "supported",
        "contradicted",
    )


@pytest.mark.parametrize(
    ("rival", "filtered", "expected"),
    [
        ("Short Long", "Short", "supported"),
        ("Short", "Short Long", "contradicted"),
        ("Long", "", "inconclusive"),
    ],
)
@pytest.mark.parametrize(("kind", "rivals"), [("thesis", "baseline"), ("control", "_control")])
def test_copying(rival, filtered, expected, kind, rivals):
    names = ["Short"] * 90 + ["Long"] * 30

    def made_up(key, step):
        if key == "names":
            return {"names": names, "subwords": [1] * 90 + [9] * 30}
        copied = rival if str(key[1]).endswith(rivals) else filtered
        return evaluation(test=text(20, output=[name if name in copied else "" for name in names]))

    assert verdict("RQ1.3", made_up, kind=kind) == expected


def pretrained(ewc=39, seconds=8, **others):
    chosen = max(PRODUCTS["table_5_1"].settings.lambdas)  # validation BLEU rises with λ

    def made_up(key, step):
        (name, sides, _), strength, kind = key
        is_ewc = (name, sides, strength) == ("ewc", "target", chosen)
        if kind == "test":
            levels = {
                "ewc": 1,
                "back-translation": others.get("back", 50),
                "unregularized": others.get("plain", 30),
            }
            return evaluation(test=text(ewc if is_ewc else levels.get(name, 40)))
        return {
            "curve": [
                {"update": n, "seconds": n * (seconds if is_ewc else 10), "bleu": strength} for n in (1, 2)
            ]
        }

    return made_up


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, "supported"),
        ({"ewc": 37}, "contradicted"),
        ({"ewc": 45, "seconds": 12}, "contradicted"),
        ({"back": 38}, "contradicted"),
    ],
)
def test_ewc_against_the_lm_loss(changes, expected):
    assert verdict("RQ2.1", pretrained(**changes)) == expected


def test_a_needless_regulariser_fails_only_the_control():
    assert verdict("RQ2.1", pretrained(), kind="control") == "supported"
    assert verdict("RQ2.1", pretrained(plain=41), kind="control") == "contradicted"
    assert verdict("RQ2.1", pretrained(plain=41)) == "supported"


@pytest.mark.parametrize(
    ("copy", "reverse", "alone", "expected"),
    [
        (100, 50, 100, "supported"),
        (80, 50, 100, "contradicted"),
        (100, 100, 100, "contradicted"),
        (100, 50, 80, "inconclusive"),
    ],
)
def test_easy_increments(copy, reverse, alone, expected):
    def made_up(key, step):
        if isinstance(key, str):
            return evaluation(ab=text(alone))
        if key[-1] == "model":
            return {"curve": [{"accuracy": 99 if key[0][1:] == ("max", "orig", 10**6) else 9}]}
        # The λ that validates worse would decide the claim otherwise, if it were chosen on the test set.
        kept = {"copy": copy, "reverse": reverse}[key[0]] if key[1:] == ("max", "orig", 10**6) else 100
        return evaluation(ab=text(kept), cd=text(100))

    assert verdict("RQ2.2", made_up) == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"), [(20, 8, "supported"), (1, 8, "contradicted"), (20, 15, "contradicted")]
)
def test_old_against_new(old, new, expected):
    def made_up(key, step):
        parents = step.model.parents
        levels = (old, new) if parents and parents[0].ewc else (2, 10) if parents else (30, 1)
        return evaluation(**{name: text(levels["br" in name or "te" in name]) for name, _ in step.tests})

    assert verdict("RQ2.3a", made_up) == expected


def test_one_weak_direction_is_not_hidden_by_the_others():
    def made_up(key, step):
        parents = step.model.parents
        levels = (20, 8) if parents and parents[0].ewc else (2, 30) if parents else (30, 1)
        tests = {name: text(levels["br" in name or "te" in name]) for name, _ in step.tests}
        return evaluation(**tests | {name: text(3) for name in tests if name.endswith("br")})

    assert verdict("RQ2.3a", made_up) == "inconclusive"


@pytest.mark.parametrize(
    ("best", "bilingual", "expected"),
    [(19, 20, "supported"), (17, 20, "contradicted"), (4, 4, "inconclusive")],
)
def test_ewc_against_the_bilingual_models(best, bilingual, expected):
    def made_up(key, step):
        ewc = step.model.parents and step.model.parents[0].ewc
        is_best = ewc and (ewc.normalization, ewc.penalty) == ("max", "stable")
        # The variants that validate worse would decide otherwise, if they were chosen on the test set.
        level = (
            (9 if is_best else 1) if key[0] == "validation" else best if is_best else 40 if ewc else bilingual
        )
        return evaluation(**{name: text(level) for name, _ in step.tests})

    assert verdict("RQ2.3b", made_up) == expected


@pytest.mark.parametrize(
    ("attn", "tested_soft", "expected"),
    [
        (90, 50, ("supported", "supported")),
        (10, 0, ("contradicted", "supported")),
        (50, 0, ("inconclusive", "supported")),
        (90, 100, ("supported", "contradicted")),
    ],
)
def test_hard_samples(attn, tested_soft, expected):
    def made_up(key, step):
        if step.soft_masks:
            return evaluation(test=text(tested_soft))
        hard = {"attn": attn, "full": 90, "ffn": 0}[key.blocks] if key.budget == 0.5 else 0
        return evaluation(test=text(hard if key.sampling == "hard" else 50))

    assert (verdict("RQ3.1a", made_up), verdict("RQ3.1a", made_up, kind="control")) == expected


# A module that is on 11% of the time has half of the highest entropy.
@pytest.mark.parametrize(("on", "expected"), [(500, "supported"), (130, "supported"), (90, "contradicted")])
def test_collapse(on, expected):
    def made_up(key, step):
        if (key.pooling, key.sampling, key.budget) != ("tok", "hard", 0.5):
            return masked(90, 0, 0)
        return masked(90, on, on) if key.blocks == "attn" else masked(90)

    assert verdict("RQ3.1b", made_up) == expected


def modular(scored):
    """`scored` takes a variant and a budget. The higher budget validates better."""
    return lambda key, step: {"curve": [{"bleu": key[1][1] or 0}]} if key[0] == "model" else scored(*key[1])


@pytest.mark.parametrize(
    ("bleu", "on", "expected"), [(39, 500, "supported"), (37, 500, "contradicted"), (40, 700, "contradicted")]
)
def test_cheap_pruning(bleu, on, expected):
    def scored(variant, budget):
        return masked({"full": bleu, None: 40}.get(variant.blocks, 45), *[on if budget == 0.5 else 1000] * 2)

    assert verdict("RQ3.2", modular(scored)) == expected


def test_a_loss_at_half_of_the_modules_fails_only_the_control():
    made_up = modular(
        lambda variant, budget: masked(34 if (variant.controller, budget) == ("tok", 0.5) else 40)
    )
    assert (verdict("RQ3.2", made_up), verdict("RQ3.2", made_up, kind="control")) == (
        "supported",
        "contradicted",
    )


@pytest.mark.parametrize(("on", "expected"), [(550, "supported"), (990, "contradicted")])
def test_specialisation(on, expected):
    assert verdict("RQ3.3a", lambda key, _: masked(20, on if key.blocks == "attn" else 500)) == expected
    assert verdict("RQ3.3b", modular(lambda _, budget: masked(20, on if budget == 0.75 else 999))) == expected


@pytest.mark.parametrize(
    ("attn", "expected"), [(41, "supported"), (43, "contradicted"), (37, "contradicted")]
)
def test_block_types(attn, expected):
    assert (
        verdict("RQ3.4", modular(lambda variant, _: masked(attn if variant.blocks == "attn" else 40)))
        == expected
    )


@pytest.mark.parametrize(
    ("kept", "learned", "expected"), [(1, 99, "supported"), (30, 99, "contradicted"), (0, 9, "inconclusive")]
)
def test_forgetting_in_turn(kept, learned, expected):
    def made_up(key, step):
        levels = {key: learned, "reverse": 99} | ({"push": kept} if key == "shift" else {})
        return evaluation(
            **{name: text(levels.get(name, 0), source_length=[16] * SENTENCES) for name, _ in step.tests}
        )

    assert verdict("T1", made_up) == expected


@pytest.mark.parametrize(
    ("seen", "unseen", "expected"), [(99, 1, "supported"), (99, 80, "contradicted"), (9, 0, "inconclusive")]
)
def test_composition(seen, unseen, expected):
    def made_up(key, step):
        return evaluation(
            **{name: text(unseen if name == "flip_reverse" else seen) for name, _ in step.tests}
        )

    assert verdict("T2", made_up) == expected


@pytest.mark.parametrize(
    ("controller", "fixed", "expected"),
    [(39, 30, "supported"), (37, 30, "contradicted"), (39, 41, "contradicted")],
)
def test_chosen_heads(controller, fixed, expected):
    levels = {None: 40, (2, "controller"): controller, (2, "fixed"): fixed}
    assert verdict("T3", lambda key, _: evaluation(test=text(levels.get(key, 99)))) == expected


@pytest.mark.parametrize("name", [claim.name + part.letter for claim in CLAIMS for part in claim.deciding])
def test_noise_without_an_effect_supports_no_part(name):
    """Every system is drawn alike. Where a claim is one of sameness, the noise is wider than its margin."""
    generator, names = np.random.default_rng(0), ["Name"] * 120
    columns = {"source_length": [11, 16, 21, 16] * 50, "end_probabilities": [[0.02] * 50] * SENTENCES}

    def made_up(key, step):
        if key == "names":
            return {"names": names, "subwords": [9] * len(names)}
        if isinstance(step, Model):
            seconds = np.cumsum(generator.uniform(9, 11, 4))
            return {
                "curve": [
                    {"update": n, "seconds": each, "bleu": 1, "accuracy": 1}
                    for n, each in enumerate(seconds, 1)
                ]
            }
        if name == "RQ3.1b":  # no effect means that a module ignores its input
            return masked(20, *[generator.choice([2, 998])] * 2)
        if name.startswith(("RQ3.2", "RQ3.3", "RQ3.4")):
            return masked(generator.uniform(10, 50), *generator.integers(1, 1000, 2))
        outputs = {"output": generator.choice(["Name", ""], len(names)).tolist()} if name == "RQ1.3" else {}
        tests = getattr(step, "tests", [])
        return evaluation(**{test: text(generator.uniform(10, 90), **columns | outputs) for test, _ in tests})

    assert verdict(name, made_up, seeds=3) != "supported"


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("RQ1.1a", [61.5, 97.4]),
        ("RQ1.1b", [3.29, 0.42]),
        ("RQ1.1c", [12.3, 12.7]),
        ("RQ1.1e", [16.6 - 7.2, 100 * (17.6 - 7.2) / (16.6 - 7.2)]),
        ("RQ2.1a", [100 * (15.91 / 15.56 - 1)]),
        ("RQ2.1b", [19.65 - 15.91]),
        ("RQ2.3a", None),
        ("RQ2.3b", [6, -5]),
        ("RQ3.2b", [-1.0]),
        ("RQ3.4", None),
        ("T1", [0.8]),
        ("T3", [100 * (22.4 / 22.5 - 1), 22.4 - 18.3]),
    ],
)
def test_the_thesiss_own_numbers_meet_the_criterion(name, values):
    (part,) = parts_of(name)
    assert "values pass" in on_published_values(part)
    if values:
        assert [each.sample[0] for each in part.published()] == pytest.approx(values, rel=0.1)


def test_a_grid_without_what_a_claim_compares_leaves_it_not_run():
    ruling = judge(parts_of("RQ3.1a")[0], [[(None, {})]])
    assert ruling == Ruling("not run", "The config has no hard and soft `attn` models of one budget.")


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        (["supported", "supported"], ("supported", "")),
        (["not run", "contradicted"], ("contradicted", "")),
        (["supported", "not run"], ("inconclusive", "part b: not run")),
        (["not run", "not run"], ("not run", "")),
    ],
)
def test_a_claim_needs_all_its_parts(parts, expected):
    whole = judge_whole({letter: Ruling(each, "") for letter, each in zip("ab", parts, strict=True)})
    assert (whole.verdict, whole.open_because) == expected


def ruling_on(*findings_by_seed, **options):
    part = Part("", "", (), lambda findings, _, metric="bleu": findings(metric), **options)
    return judge(part, [[(each, {})] for each in findings_by_seed])


def gain(value, noise=0.0, bleu=20, **options):
    sample = np.append(value, value + noise * np.random.default_rng(0).standard_normal(1000))
    return lambda _: [Condition("gain", sample, above=0, **options), Baseline("it", bleu)]


@pytest.mark.parametrize(
    ("seeds", "reason"),
    [
        # With a mean and a deviation of 1, a one-sample t test needs 10 for a power of 80%.
        ([gain(0), gain(1), gain(2)], "too few seeds: about 10 would do"),
        ([gain(0), gain(-1), gain(-2)], "too few seeds: about 10 would do"),
        ([gain(1, noise=1)], "too few seeds"),
        ([gain(value, noise=1) for value in (0, 1, 2)], "too near its limit for this test set"),
        ([gain(value, bleu=4) for value in (0, 1, 2)], "models too weak"),
        ([gain(value, is_premise=True) for value in (0, -1, -2)], "models too weak"),
        ([gain(9), gain(10), gain(11)], ""),
    ],
)
def test_an_open_verdict_says_why(seeds, reason):
    assert ruling_on(*seeds).open_because == reason


def test_chrf_stands_beside_bleu_and_decides_nothing():
    def findings(metric):
        return [
            Condition({"bleu": "BLEU", "chrf": "chrF"}[metric], np.full(9, metric == "bleu") - 0.5, above=0)
        ]

    assert ruling_on(findings, has_chrf=True)[:3] == (
        "supported",
        "BLEU: 0.5 [0.5, 0.5], needs over 0; chrF: -0.5 [-0.5, -0.5]",
        "",
    )


def test_information_is_that_of_the_figures():
    (module,) = modules_of((summary := masked(20, 900, 300))["checkpoints"]["chosen"].values())
    assert next(task_information(summary))[0] == pytest.approx(
        100 * module.mutual_information / entropy([1, 1])
    )


def test_an_accuracys_interval_is_the_binomial_one():
    sample = resampled("accuracy", [[row % 2, 1] for row in range(400)], "")
    assert sample[0] == 50 and interval(sample) == pytest.approx((45.1, 54.9), abs=0.6)  # 1.96 · √(¼ / 400)


def test_seeds_that_disagree_leave_a_claim_open():
    sure = [np.full(1001, value) for value in (3.0, -1.0)]
    assert Condition("", sure[0], above=0).verdict == "supported"
    assert (over_seeds(sure)[0], Condition("", over_seeds(sure), above=0).verdict) == (1, "inconclusive")


def test_the_interval_of_a_share_is_shown_within_its_bounds():
    seeds = over_seeds([np.full(1001, value) for value in (0.0, 0.0, 60.0)])
    assert interval(seeds)[0] < 0 and "20.0 [0.0, 100.0]" in str(
        Condition("", seeds, below=95, is_share=True)
    )
