"""What the manual concludes in words still follows from what was published.

A table's or a figure's values are computed by today's code from the statistics of each test sentence.
"""

import subprocess
import sys
from functools import partial
from itertools import product
from operator import attrgetter

import numpy as np
import pytest
import sacrebleu

import phrasebook
from goodlearner.core.locations import ROOT
from goodlearner.metrics.masks import modules_of
from goodlearner.publication.gallery import Gallery
from goodlearner.report.published import published_values
from goodlearner.report.tables import csv_cell
from goodlearner.studies import modular_translation as modular
from making import write

GERMAN, TURKISH, MULTI30K = (
    {"entry": "length_remedies", "task": "translation", "test_bin": 30},
    {"entry": "length_remedies", "task": "translation software-tr", "test_bin": 30},
    {"entry": "second_length_remedies", "test_bin": 35},
)


class Published(Gallery):
    def quoted_rows(self, name):
        if name not in self.index:
            pytest.skip(f"{name} is not published, so no page concludes anything from it")
        if name in self.entries and name not in self.quoted:
            target = self.entries[name].configured
            rows = target.csv_rows(target.rows())
            self.quoted[name] = [{key: csv_cell(value) for key, value in row.items()} for row in rows]
        return super().quoted_rows(name)


@pytest.fixture(scope="module")
def gallery():
    return Published(ROOT / "docs")


def gain(gallery, remedy, **keys):
    return gallery.mean(remedy=remedy, **keys) - gallery.mean(remedy="none", **keys)


def test_the_model_of_all_lengths_leads_in_every_bin_and_most_in_the_sparse_one(gallery):
    bleu = partial(gallery.mean, "figure_4_4", "bleu")
    sparse, *others = (
        bleu(train_bin="full", test_bin=bin) - bleu(train_bin=bin, test_bin=bin) for bin in range(10, 61, 10)
    )
    assert sparse / 2 > max(others) >= min(others) > 2


def test_bins_of_source_lengths_fix_the_length_almost_as_those_of_target_lengths_do(gallery):
    for train_bin, test_bin in ((60, 30), (20, 50)):
        ratio = partial(gallery.mean, metric="length_ratio", train_bin=train_bin, test_bin=test_bin)
        assert ratio("figure_4_5") == pytest.approx(ratio("figure_4_4"), rel=0.1)


def test_joining_mends_the_length_and_gains_in_the_order_of_the_bins_sizes(gallery):
    long = partial(gallery.mean, "figure_4_9", test_bin=60)
    systems = {10: "concat10", 20: "concat20", 30: "concat30", 60: 60}
    bleu = [long("bleu", train_bin=each) for each in systems.values()]
    tokens = [gallery.mean("table_4_2", "tokens", side="target", bin=bin) for bin in systems]
    assert bleu == sorted(bleu) and tokens == sorted(tokens)
    for system in systems.values():
        assert long("length_ratio", train_bin=system) == pytest.approx(1, abs=0.1)


def test_the_model_with_a_gap_trails_on_long_sentences_and_seldom_ends_in_its_middle(gallery):
    long = partial(gallery.mean, "figure_4_10", "bleu", test_bin=50)
    assert long(train_bin="20+50") < long(train_bin=50)
    keys = {"metric": "end_probability", "references": "21 to 40 subwords"}
    ends = gallery.column("figure_4_11", "value", **keys)
    early, middle, late = sum(ends[:25]), sum(ends[25:35]), sum(ends[35:])
    assert middle < 0.05 < early < late


def test_only_the_rankings_that_ignore_length_cost_bleu(gallery):
    left = partial(gallery.mean, "figure_4_12", "bleu", removed=25000)
    for method in ("tfidf", "lm_per_token"):
        assert left(method=method) < left(method="random") < min(left(method="lm"), left(method="lm_control"))


def test_on_multi30k_the_removed_lengths_explain_most_of_the_language_models_cost(gallery):
    left = partial(gallery.mean, "second_figure_4_12", "bleu", removed=12000)
    lost = {method: left(method="random") - left(method=method) for method in ("lm", "lm_control")}
    assert lost["lm_control"] > lost["lm"] / 2 > 0


def test_no_regulariser_helps_a_pretrained_decoder_that_is_still_learning(gallery):
    bleu = partial(gallery.mean, "table_5_1", "bleu")
    for system in ("ewc", "lm", "unregularized", "baseline"):
        best = bleu(system=system, checkpoint="best")
        assert bleu(system=system, checkpoint="ensemble") < best
        assert best == pytest.approx(bleu(system="unregularized", checkpoint="best"), abs=0.5)
    for seed in range(101, 105):
        curve = gallery.column("figure_5_3", "value", metric="perplexity", system="unregularized", seed=seed)
        assert curve == sorted(curve, reverse=True) and curve[-4] > 1.2 * curve[-1]


@pytest.mark.parametrize("depth", [1, 2])
def test_ewc_on_the_encoder_costs_nothing_only_at_the_weakest_lambda(gallery, depth):
    shown = partial(gallery.mean, "figure_5_2", system="ewc", depth=depth)
    assert shown("bleu_change_low") < 0 < shown("bleu_change_high")
    assert shown("lambda") == 0.002
    configured = gallery.entries["figure_5_2"].configured
    steps = configured.steps_for(101)
    models = [steps[("ewc", "source", depth), each, "model"] for each in (0.002, 0.02, 0.2)]
    validated = [configured.config.workspace.summary(model)["curve"][-1]["bleu"] for model in models]
    assert validated == sorted(validated, reverse=True)


def test_seeds_differ_more_than_the_variants_of_ewc_on_reversed_strings(gallery):
    def best_of_both(seed, normalization, penalty):
        keys = {"task": "reverse", "seed": seed, "normalization": normalization, "penalty": penalty}
        old, new = (
            gallery.column("figure_5_6", "value", metric="accuracy", test_set=each, **keys)
            for each in ("ab", "cd")
        )
        return max(map(min, old, new))

    variants = list(product(("sent", "max"), ("orig", "stable")))
    best = np.array([[best_of_both(seed, *each) for each in variants] for seed in range(101, 106)])
    assert np.ptp(best.mean(axis=1)) > 2 * np.ptp(best.mean(axis=0))
    assert sum(best.max(axis=1) < 1) == 1
    largest = partial(gallery.mean, "figure_5_4", "fisher", normalization="sent", rank=1)
    assert 0.3 < largest(task="reverse") < 3 and largest(task="copy") < 1 / 2000


def test_anchored_positions_cure_only_the_edits_that_they_were_made_for(gallery):
    anchored = partial(gallery.mean, metric="accuracy", remedy="anchored")
    assert anchored("length_remedies", task="all", test_bin=250) > 99
    assert anchored("other_edits", test_bin=20) < 5


def test_anchored_positions_narrow_the_fault_of_length_only_on_software(gallery):
    narrowed = partial(gain, gallery, "anchored", metric="length_ratio")
    assert min(narrowed(**GERMAN), narrowed(**TURKISH)) > 0.1 > abs(narrowed(**MULTI30K))


def test_the_combination_gains_on_long_sentences_and_loses_on_short_turkish_ones(gallery):
    for corpus in (GERMAN, TURKISH, MULTI30K):
        assert gallery.mean(metric="length_ratio", remedy="combined", **corpus) == pytest.approx(1, abs=0.1)
        assert gain(gallery, "combined", metric="chrf", **corpus) > 0
    assert gain(gallery, "combined", metric="chrf", **TURKISH | {"test_bin": 10}) < 0


@pytest.mark.parametrize("blocks", ["attn", "full"])
def test_soft_samples_lose_only_when_they_are_tested_hard(gallery, blocks):
    scored = partial(gallery.mean, "figure_6_3", blocks=blocks, budget=0.5)
    hard = scored("accuracy", sampling="hard")
    assert scored("accuracy", sampling="soft") < hard - 50
    assert scored("soft_test_accuracy", sampling="soft") == pytest.approx(hard, abs=2)


@pytest.mark.parametrize("controller", ["tok", "seq"])
def test_the_decoders_self_attention_goes_first_and_the_cross_attention_last(gallery, controller):
    for blocks in ("attn", "full"):
        keys = {"blocks": blocks, "controller": controller, "sampling": "hard", "budget": 0.5}
        active = partial(gallery.mean, "figure_6_4", "selection", **keys)
        assert active(block_type="decoder_attn") < 0.1 < active(block_type="encoder_attn") < 0.8
        assert active(block_type="enc_dec_attn") > 0.8


def test_a_budget_costs_more_out_of_english_than_into_it(gallery):
    for controller, budget in (("tok", 0.75), ("tok", 0.5), ("seq", 0.5)):
        keys = {"blocks": "full", "controller": controller, "budget": budget}
        change = partial(gallery.mean, "figure_6_7", "bleu_change", **keys)
        assert change(setting="one-to-many") < change(setting="many-to-one") < 0


@pytest.mark.parametrize(("system", "language"), [(3, "br"), (4, "te")])
def test_the_small_languages_lose_in_the_joint_model_and_most_out_of_english(gallery, system, language):
    def lost(table, direction):
        chrf = partial(gallery.mean, table, "chrf", direction=direction)
        return chrf(system=system) - chrf(system=5)

    assert 0 < lost("table_6_1", f"{language}-en") < lost("table_6_2", f"en-{language}")


def test_the_most_telling_module_of_every_seed_parts_chinese_from_the_latin_script(gallery):
    configured = gallery.entries["figure_6_11"].configured
    for seed in configured.seeds:
        summaries = {
            key: configured.config.workspace.summary(step) for key, step in configured.steps_for(seed).items()
        }
        telling = {}
        for setting in modular.ONE_WAY:
            key = modular.chosen(
                configured.settings, summaries, modular.inspected(configured.settings, setting)
            )
            tests = summaries["translations", key]["checkpoints"]["chosen"]
            telling[setting] = max(modules_of(tests.values()), key=attrgetter("mutual_information"))
        module = telling["one-to-many"]
        assert module.block_type == "decoder_ffn"
        assert module.mutual_information > 2 * telling["many-to-one"].mutual_information
        german, chinese, breton, _ = (on > off for on, off in zip(module.on, module.off, strict=True))
        assert german == breton != chinese


def test_the_lower_threshold_gives_most_of_the_lead_in_copying(gallery):
    copied = partial(gallery.mean, "figure_4_17", "copy_accuracy", unit="characters")
    leads = [copied(threshold=f"{each}_control") - copied(threshold=each) for each in (4, 6)]
    assert leads[0] > 2 * leads[1]


def test_the_filtered_side_matters_little_and_no_filter_helps_short_names(gallery):
    copied = partial(gallery.mean, "figure_4_17", "copy_accuracy", unit="characters")
    assert copied(side="source", threshold=4) == pytest.approx(copied(side="target", threshold=4), abs=3)
    for length in (2, 4):
        short = partial(copied, name_length=length)
        assert max(short(threshold=4), short(threshold=6)) < short(threshold="baseline")


def test_each_part_of_the_cure_for_names_helps_alone(gallery):
    copied = partial(gallery.mean, "name_remedies", "copy_accuracy")
    alone = {part: copied(remedy=part) for part in ("whole_names", "anchored", "copying", "made_up_names")}
    assert max(copied(remedy="none"), copied(remedy="subword_dropout")) < 5 < min(alone.values())
    assert max(alone, key=alone.get) == "made_up_names"
    assert copied(remedy="combined") == pytest.approx(80, abs=5)
    assert sum(copied(remedy="anchored", seed=seed) < 10 for seed in (101, 102, 103)) == 2


def test_a_copy_of_the_source_beats_the_plain_model_only_by_bleu(gallery):
    lead = partial(gain, gallery, "source", entry="name_remedies")
    assert lead(metric="general_bleu") > 0 > lead(metric="general_chrf")


def test_the_cure_for_names_needs_every_part_and_anchored_positions_most(gallery):
    copied = partial(gallery.mean, "name_ablation", "copy_accuracy")
    others = [
        copied(remedy=f"combined_without_{part}") for part in ("whole_names", "copying", "made_up_names")
    ]
    assert copied(remedy="combined_without_anchored") < min(others) <= max(others) < copied(remedy="combined")


def test_only_replay_keeps_every_string_task_and_it_trades_best_in_translation(gallery):
    score = partial(gallery.mean, "forgetting_costs")
    others = ("ewc", "l2", "synaptic_intelligence", "distillation", "modules")

    def keeping_both(task):
        worse = {each: min(score(side, task=task, method=each) for side in ("old", "new")) for each in others}
        assert min(score(side, task=task, method="replay") for side in ("old", "new")) > 90
        return [method for method in others if worse[method] > 90]

    assert list(map(keeping_both, ("copy", "reverse", "chain"))) == [["ewc"], [], []]
    for side in ("old", "new"):
        translated = partial(score, side, task="translation")
        assert translated(method="replay") > max(translated(method=each) for each in others)


def test_table_4_1_at_full_size_departs_from_the_thesis_in_four_cells(gallery):
    thesis = published_values("table_4_1", "accuracy")
    rows = gallery.quoted_rows("thesis-table_4_1")
    ours = {(row["task"], int(row["test_bin"])): float(row["value"]) for row in rows}
    apart = {cell for cell in ours if abs(ours[cell] - thesis[cell]) > 15}
    assert apart == {("copy", 10), ("push", 10), ("unshift", 10), ("reverse", 15)}
    assert {ours[task, bin] for task, bin in ours if bin == 20} == {0}


@pytest.mark.parametrize("task", ["copy", "push", "unshift"])
def test_seeds_lie_far_apart_on_short_strings(gallery, task):
    scores = gallery.column("table_4_1", "value", metric="accuracy", task=task, test_bin=10)
    assert max(scores) - min(scores) > 40


def test_compare_passes_no_worse_system_and_seldom_calls_unrelated_ones_the_same(gallery):
    equal, *worse = gallery.quoted_rows("alarms")
    assert int(equal["the same within the margin"]) < int(equal["pairs"]) / 10
    for row in worse:
        assert (row["better"], row["the same within the margin"]) == ("0", "0")
        assert float(row["chrf_lost"]) == pytest.approx(2, abs=0.1)


def test_only_replay_keeps_the_old_task_of_t5(gallery):
    old = partial(gallery.column, "finetuning", "old_chrf")
    before = old(method="before")[0]
    assert max(old(method="EWC")) < 0.5 * before < 0.9 * before < min(old(method="replay"))


def test_the_scorer_that_gave_wmt22s_official_scores_still_agrees_with_sacrebleu(gallery, tmp_path):
    """WMT22's text cannot be kept here, so the benchmark is run again on made-up text."""
    assert (gallery.mean("wmt22", "bleu"), gallery.mean("wmt22", "chrf")) == (37.697873, 62.075177)
    references = phrasebook.sentences(60, "cs")
    outputs = [f"„{line[: 20 + at]}“, 1.5-krát (a-b)" for at, line in enumerate(references)]
    write(tmp_path / "output", outputs), write(tmp_path / "reference", references)
    command = [sys.executable, ROOT / "benchmarks/scores.py", "output", "reference", "cs"]
    bleu, chrf = (
        each(outputs, [references]).score for each in (sacrebleu.corpus_bleu, sacrebleu.corpus_chrf)
    )
    assert subprocess.check_output(command, cwd=tmp_path, text=True).split()[1:] == [
        f"bleu,{bleu:.6f}",
        f"chrf,{chrf:.6f}",
    ]


def test_transformer_tiny_comes_within_one_bleu_of_the_literature(gallery):
    assert gallery.mean("transformer-tiny-baseline", "bleu") == pytest.approx(41, abs=1)


def test_the_rule_for_names_is_learned_only_from_many_of_them(gallery):
    right = partial(gallery.mean, "transliteration", "name_accuracy", script="Cyrillic")
    assert right(training_names=100, name="seen") == 100
    assert right(training_names=100, name="unseen") < 5 < 80 < right(training_names=5000, name="unseen")
    longest = {"training_names": 5000, "name": "unseen", "letters": 12}
    assert right(**longest) + 20 < right(**longest, script="Latin")


def test_masks_follow_frequency_and_length_more_than_language(gallery):
    told = partial(gallery.mean, "module_clusters", "homogeneity", clusters=12, masks="own")
    order = [told(controller="tok", property=each) for each in ("language", "length", "word frequency")]
    assert order == sorted(order) and order[-1] < 25
    assert told(controller="seq", property="language") < 1.5 * told(
        controller="seq", property="language", masks="shuffled"
    )


def test_modules_neither_forget_less_nor_help_zero_shot(gallery):
    assert max(gallery.column("modular_forgetting", "value", metric="old_change_low")) <= 0
    last = gallery.column(
        "modular_forgetting", "value", metric="new_accuracy", method="none", model="modular"
    )
    assert sum(each < 50 for each in last) == 2
    assert max(gallery.column("zero_shot", "value", metric="bleu_change_low", route="zero-shot")) < 0


@pytest.mark.parametrize("name", ["cure_t5", "cure_flan_t5"])
def test_a_cure_costs_nothing_on_single_sentences_and_stays_behind_splitting(gallery, name):
    for seed in (101, 102):
        assert gallery.mean(name, "chrf", seed=seed) > gallery.mean(name, "chrf", seed="parent")
        assert 0.85 < gallery.mean(name, "length_of_8", seed=seed) < 1.15
        assert gallery.mean(name, "chrf_of_8", seed=seed) < gallery.mean(
            name, "chrf_of_8_split", seed="parent"
        )
