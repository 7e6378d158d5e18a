"""Each criterion, on made-up scores that must pass and that must fail."""

import numpy as np
import pytest

from goodlearner.core.descriptions.models import Model
from goodlearner.metrics.bootstrap import interval, over_seeds, resampled
from goodlearner.metrics.masks import entropy, modules_of
from goodlearner.pipeline.products import products
from goodlearner.studies.claims import CLAIMS
from goodlearner.studies.claims.modularity import task_information
from goodlearner.studies.claims.verdicts import Baseline, Claim, Condition, judge, on_published_values
from goodlearner.studies.loading import load_config

PRODUCTS = products(load_config({}))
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


def verdict(name, made_up, seeds=1):
    (claim,) = (each for each in CLAIMS if each.name == name)

    def of_a_seed():
        return [
            (each.settings, {key: made_up(key, step) for key, step in each.steps_by_seed[1].items()})
            for each in map(PRODUCTS.get, claim.targets)
        ]

    return judge(claim, [of_a_seed() for _ in range(seeds)])[0]


@pytest.mark.parametrize(
    ("shorter", "longer", "full", "expected"),
    [
        (9, 9, 20, "supported"),
        (9, 25, 20, "contradicted"),
        (25, 9, 20, "contradicted"),
        (9, 9, 4, "inconclusive"),
    ],
)
def test_length_is_a_domain(shorter, longer, full, expected):
    def made_up(key, step):
        if not str(key).isdigit():
            return evaluation(test=text(full))
        own = [5, 10, 15, 20, 30].index(int(key))
        by_distance = {-1: 30, 0: 20, 1: 30}  # the next bin's model may win
        distances = {length: own - place for place, length in enumerate(LENGTHS[:5])}
        return evaluation(
            test=text(lambda n: by_distance.get(distances[n], shorter if distances[n] < 0 else longer))
        )

    assert verdict("RQ1.1", made_up) == expected


@pytest.mark.parametrize(
    ("tfidf", "lm", "expected"), [(29, 35, "supported"), (27, 30, "contradicted"), (30, 27, "contradicted")]
)
def test_similar_pairs(tfidf, lm, expected):
    levels = {"tfidf_control": 30, "lm_control": 30, "tfidf": tfidf, "lm": lm}
    assert (
        verdict("RQ1.2", lambda key, _: evaluation(test=text(levels.get(key[0], 1) if key[2] else 40)))
        == expected
    )


@pytest.mark.parametrize(
    ("control", "filtered", "expected"),
    [
        ("Short Long", "Short", "supported"),
        ("Short", "Short Long", "contradicted"),
        ("Long", "", "inconclusive"),
    ],
)
def test_copying(control, filtered, expected):
    names = ["Short"] * 90 + ["Long"] * 30

    def made_up(key, step):
        if key == "names":
            return {"names": names, "subwords": [1] * 90 + [9] * 30}
        if key == "general":
            return evaluation(general=text(20))
        copied = control if str(key[1]).endswith("_control") else filtered
        return evaluation(test=text(20, output=[name if name in copied else "" for name in names]))

    assert verdict("RQ1.3", made_up) == expected


@pytest.mark.parametrize(
    ("bleu", "seconds", "control", "expected"),
    [
        (39, 8, 30, "supported"),
        (37, 8, 30, "contradicted"),
        (45, 12, 30, "contradicted"),
        (39, 8, 40, "inconclusive"),
    ],
)
def test_ewc_against_the_lm_loss(bleu, seconds, control, expected):
    chosen = max(PRODUCTS["table_5_1"].settings.lambdas)  # validation BLEU rises with λ

    def made_up(key, step):
        (name, sides, _), strength, kind = key
        is_ewc = (name, sides, strength) == ("ewc", "target", chosen)
        if kind == "test":
            return evaluation(
                test=text(bleu if is_ewc else {"ewc": 1, "unregularized": control}.get(name, 40))
            )
        return {
            "curve": [
                {"update": n, "seconds": n * (seconds if is_ewc else 10), "bleu": strength} for n in (1, 2)
            ]
        }

    assert verdict("RQ2.1", made_up) == expected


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
        levels = (old, new) if parents and parents[0].consolidation else (2, 10) if parents else (30, 1)
        return evaluation(**{name: text(levels["br" in name or "te" in name]) for name, _ in step.tests})

    assert verdict("RQ2.3", made_up) == expected


def test_one_weak_direction_is_not_hidden_by_the_others():
    def made_up(key, step):
        parents = step.model.parents
        levels = (20, 8) if parents and parents[0].consolidation else (2, 30) if parents else (30, 1)
        tests = {name: text(levels["br" in name or "te" in name]) for name, _ in step.tests}
        return evaluation(**tests | {name: text(3) for name in tests if name.endswith("br")})

    assert verdict("RQ2.3", made_up) == "inconclusive"


def test_cheap_pruning_is_judged_where_every_module_can_be_off():
    def made_up(key, step):
        return masked(37 if key[0].blocks == "full" else 45, 500, 500) if key[1] == 0.5 else masked(40)

    assert verdict("RQ3.2", made_up) == "contradicted"


@pytest.mark.parametrize(
    ("attn", "tested_soft", "expected"),
    [(90, 50, "supported"), (10, 0, "contradicted"), (50, 0, "inconclusive"), (90, 100, "contradicted")],
)
def test_hard_samples(attn, tested_soft, expected):
    def made_up(key, step):
        if step.soft_masks:
            return evaluation(test=text(tested_soft))
        hard = {"attn": attn, "full": 90, "ffn": 0}[key.blocks] if key.budget == 0.5 else 0
        return evaluation(test=text(hard if key.sampling == "hard" else 50))

    assert verdict("RQ3.1", made_up) == expected


@pytest.mark.parametrize(
    ("bleu", "on", "expected"), [(39, 500, "supported"), (37, 500, "contradicted"), (40, 700, "contradicted")]
)
def test_cheap_pruning(bleu, on, expected):
    assert (
        verdict("RQ3.2", lambda key, _: masked(bleu, on, on) if key[1] == 0.5 else masked(40, 1000, 1000))
        == expected
    )


@pytest.mark.parametrize(("on", "expected"), [(550, "supported"), (990, "contradicted")])
def test_specialisation(on, expected):
    def made_up(key, step):
        if isinstance(step, Model):
            return {"curve": [{"bleu": 1}]}
        return masked(20, on if "attn-tok" in step.model.slug else 500)

    assert verdict("RQ3.3", made_up) == expected


@pytest.mark.parametrize(
    ("attn", "expected"), [(41, "supported"), (43, "contradicted"), (37, "contradicted")]
)
def test_block_types(attn, expected):
    assert verdict("RQ3.4", lambda key, _: masked(attn if key[0].blocks == "attn" else 40)) == expected


@pytest.mark.parametrize("name", [claim.name for claim in CLAIMS])
def test_noise_without_an_effect_supports_no_claim(name):
    """Every system is drawn alike. Where a claim is one of sameness, the noise is wider than its margin."""
    generator, names = np.random.default_rng(0), ["Name"] * 120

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
        if name in ("RQ3.2", "RQ3.3", "RQ3.4"):
            return masked(generator.uniform(10, 50), *generator.integers(1, 1000, 2))
        outputs = {"output": generator.choice(["Name", ""], len(names)).tolist()} if name == "RQ1.3" else {}
        tests = getattr(step, "tests", [])
        return evaluation(**{test: text(generator.uniform(10, 50), **outputs) for test, _ in tests})

    assert verdict(name, made_up, seeds=3) != "supported"


def test_the_report_says_whether_the_published_values_pass():
    said = {claim.name: on_published_values(claim) for claim in CLAIMS}
    assert "values pass" in said["RQ1.1"] and ": 4.0, needs over 0" in said["RQ1.1"]
    assert sum("does not print" in each for each in said.values()) == 6


def test_a_grid_without_what_a_claim_compares_leaves_it_not_run():
    (claim,) = (each for each in CLAIMS if each.name == "RQ3.1")
    assert judge(claim, [[(None, {})]]) == (
        "not run",
        "The config has no hard and soft `attn` models of one budget.",
        "",
    )


def ruling_on(*findings_by_seed, **options):
    claim = Claim("", "", (), lambda findings, _, metric="bleu": findings(metric), **options)
    return judge(claim, [[(each, {})] for each in findings_by_seed])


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

    assert ruling_on(findings, has_chrf=True) == (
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
