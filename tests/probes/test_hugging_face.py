"""Tiny models of the real classes, in the environment that `hf:` systems get."""

import json
import re
import shutil

import pytest

import phrasebook
from goodlearner.core.locations import ROOT
from making import goodlearner, invoked, write
from outside import beside_transformers

FAMILIES = ["marian", "m2m", "nllb", "mbart50", "mbart", "t5", "chat"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("models")


@pytest.fixture(scope="module")
def found(folder):
    return json.loads(beside_transformers(ROOT / "tests/probes/tiny_models.py", folder).splitlines()[-1])


@pytest.mark.parametrize("family", FAMILIES)
def test_batched_translations_equal_direct_calls_of_generate(family, found):
    assert found[family]["ours"] == found[family]["direct"] and len(set(found[family]["ours"])) > 1


def test_saved_settings_move_no_line(found):
    assert found["settings"] == found["t5"]["direct"] and found["ends"] == [0, 2]


def test_missing_weights_are_an_error(found):
    assert re.match(
        r"\d+ weights are missing from the checkpoint, such as decoder.* such as inner", found["renamed"]
    )


def test_an_adapter_changes_its_base_model(found):
    assert found["adapter"]["ours"] == found["adapter"]["direct"] != found["t5"]["direct"]


def test_reasoning_is_no_translation(found):
    assert found["reasoned"] == ["kou", "kou", "", "kou"]


def test_characters_that_the_tokeniser_lacks_are_reported(found):
    assert found["unread"] == "řč{"


def test_the_cap_leaves_room_for_a_script_that_takes_many_tokens(found):
    assert found["caps"] == [3 * 50 + 64, 2 * 3 * 150 + 64]


def test_translate_takes_a_folder_and_says_when_the_models_own_limit_cuts(found, folder):
    lines = "\n".join([*found["nllb"]["inputs"], "ba dei " * 150]).encode()
    output = goodlearner(folder, "translate", "hf:nllb", "--languages", "fra", "de_DE", stdin=lines)
    assert output.splitlines()[:4] == [" ".join(each.split()) for each in found["nllb"]["direct"]]
    assert "1 of 5 inputs were longer than the model takes" in output


def test_a_model_that_cannot_teach_itself_is_refused_after_a_few_lines(found, folder):
    write(folder / "text.en", phrasebook.sentences(300, "en"))
    options = ["--languages", "en", "de", "--source", "text.en", "--out", "refused"]
    status, said = invoked(folder, "cure", "hf:chat", *options)
    assert status == 1 and "give a `--reference`" in said and not [*folder.glob("*refused*")]
    assert {*re.findall(r"translating (\d+) inputs", said)} == {"48"}


def test_a_models_own_code_is_not_run(found, folder):
    remote = shutil.copytree(folder / "t5", folder / "remote")
    write(remote / "own.py", [f"open({str(folder / 'ran')!r}, 'w')"])
    write(
        remote / "config.json", [json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}})]
    )
    output = goodlearner(folder, "translate", "hf:remote", stdin=b"ba\n", succeeds=False)
    assert "give `--trust-remote-code`" in output and not (folder / "ran").exists()


def test_the_fine_tuning_example_scores_each_method(found, folder):
    for name in ("train.en", "train.de", "test.en", "test.de"):
        write(folder / name, found["t5"]["inputs"])
    options = ["--model", folder / "t5", "--steps", "2"]
    output = beside_transformers(ROOT / "examples/finetune_t5.py", folder, *options)
    rows = re.findall(r"^([\w ]+?)(?: +[\d.]+){4}$", output, re.M)
    assert rows == ["before", "no protection", "EWC", "replay"]


def test_the_examples_trainer_counts_a_penalty_once_and_evaluates_without_it(found, folder):
    measured = json.loads(beside_transformers(ROOT / "tests/probes/accumulating.py", folder).splitlines()[-1])
    assert measured == pytest.approx(
        {"chat 1": 1, "chat 4": 1, "t5 1": 1, "t5 4": 1, "evaluated": 0}, abs=1e-3
    )


@pytest.fixture(scope="module")
def tuned(found, folder):
    return json.loads(beside_transformers(ROOT / "tests/cure/tiny_tunings.py", folder).splitlines()[-1])


@pytest.mark.parametrize("case", [*FAMILIES, "t5 with LoRA", "chat with LoRA"])
def test_a_cure_lowers_the_loss_of_its_lessons_in_a_folder_that_transformers_loads(case, tuned):
    before, after = tuned[case]
    assert after < before


def test_a_cure_teaches_the_tokens_that_generation_starts_with(tuned):
    assert tuned["starts"] == dict.fromkeys(["m2m", "nllb", "mbart50", "mbart"], True)


def test_replay_lowers_the_loss_in_the_kept_language(tuned):
    assert tuned["kept"][1] < tuned["kept"][0]


def test_an_interrupted_cure_ends_with_the_same_weights(tuned):
    assert tuned["resumed"] == {"updates": 3, "difference": 0}


def test_a_large_model_gets_an_adapter_and_a_huge_one_an_error(tuned):
    assert (
        tuned["adapter"][:3] == [False, True, True] and "need 35.1 GB even with LoRA" in tuned["adapter"][3]
    )
