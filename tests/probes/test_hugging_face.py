"""Tiny models of the real classes, in the environment that `hf:` systems get."""

import json
import re
import shutil

import pytest

import phrasebook
from goodlearner.core.locations import ROOT
from goodlearner.probes.systems.in_transformers.loops import is_looping
from goodlearner.probes.systems.naming import named_language
from making import goodlearner, invoked, write
from outside import beside_transformers

FAMILIES = ["marian", "m2m", "nllb", "mbart50", "mbart", "t5", "t5_bpe", "chat"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("models")


@pytest.fixture(scope="module")
def direct(folder):
    """What `generate` gave in transformers 4, which saved the models."""
    said = beside_transformers(ROOT / "tests/probes/tiny_families.py", folder, version=4)
    return json.loads(said.splitlines()[-1])


@pytest.fixture(scope="module")
def found(folder, direct):
    return json.loads(beside_transformers(ROOT / "tests/probes/tiny_models.py", folder).splitlines()[-1])


@pytest.mark.parametrize("version", ["4", "5"])
@pytest.mark.parametrize("family", FAMILIES)
def test_a_folder_of_either_version_translates_as_generate_does(family, version, found, direct):
    assert found[family][version] == direct[family] and len(set(direct[family])) > 1


@pytest.mark.parametrize(
    ("name", "prompt"),
    [
        ("madlad", "<2de> ba"),
        ("seamless", "__fra__ ba → __deu__"),
        ("sorbian", "fra_Latn ba → hsb_Latn"),
        ("translategemma", "[fr pt-BR ba]"),
        (
            "Tower-Plus-2B",
            "[Translate the following French source text to Portuguese (Brazil):"
            "\nFrench: ba\nPortuguese (Brazil): ]",
        ),
        ("TowerInstruct-7B", "[Translate the following text from French into German.\nFrench: ba\nGerman:]"),
        ("Seed-X-PPO-7B", "Translate the following French sentence into German:\nba <de>"),
        ("tuned", "Translate the following French sentence into German:\nba <de>"),
        (
            "Hunyuan-MT-7B",
            "[Translate the following segment into German, without additional explanation.\n\nba]",
        ),
        ("Hunyuan into Chinese", "[把下面的文本翻译成中文，不要额外解释。\n\nba]"),
    ],
)
def test_a_family_gets_the_prompt_of_its_model_card(name, prompt, found):
    assert found["current"][name] == [prompt, True]


def test_an_unknown_prompt_is_asked_for(found):
    assert "Give it with `--prompt`" in found["current"]["base model"][0]


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("zh-Hant", "Chinese (Traditional)"),
        ("sr-Latn", "Serbian (Latin)"),
        ("pt-BR", "Portuguese (Brazil)"),
        ("deu_Latn", "German"),
    ],
)
def test_a_script_or_a_region_reaches_the_prompt(code, name):
    assert named_language(code).english_name == name


def test_ctranslate2_is_used_only_where_it_gives_the_same_outputs(found):
    quick, slow = ["CTranslate2Search", 0], ["TransformersSearch", 0]
    assert found["searches"] == {
        "t5": quick,
        "nllb": quick,
        "chat": quick,
        "mbart": slow,
        "disagreeing": slow,
    }


def test_batches_shrink_when_memory_runs_out(found):
    assert found["cramped"][:2] == [True, 12] and found["cramped"][2] > 1


def test_only_a_plain_loop_is_stopped():
    start = list(range(100, 116))
    assert is_looping(start + [1, 2, 3] * 16, source_tokens=10)
    assert not is_looping(start + [1, 2, 3] * 16, source_tokens=60), "the source may repeat itself too"
    assert not is_looping([*start, *[1, 2, 3] * 15, 4, 2, 3], source_tokens=10)
    assert not is_looping(start * 3, source_tokens=10)


def test_saved_settings_move_no_line(found, direct):
    assert found["settings"] == direct["t5"] and found["ends"] == [0, 2]


def test_missing_weights_are_an_error(found):
    assert re.match(
        r"\d+ weights are missing from the checkpoint, such as decoder.* such as inner", found["renamed"]
    )


def test_an_adapter_changes_its_base_model_and_may_add_tokens(found, direct):
    assert found["adapter"]["ours"] == found["adapter"]["direct"] != direct["t5"]


def test_reasoning_is_no_translation(found):
    assert found["reasoned"] == ["kou", "kou", "", "kou"]


def test_characters_that_the_tokeniser_lacks_are_reported(found):
    assert found["unread"] == "řč{"


def test_the_cap_leaves_room_for_a_script_that_takes_many_tokens(found):
    assert found["caps"] == [3 * 50 + 64, 2 * 3 * 150 + 64]


def test_translate_takes_a_folder_and_says_when_the_models_own_limit_cuts(found, direct, folder):
    lines = "\n".join([*found["nllb"]["inputs"], "ba dei " * 150]).encode()
    output = goodlearner(folder, "translate", "hf:nllb", "--languages", "fra", "de_DE", stdin=lines)
    for ours, whole in zip(output.splitlines(), direct["nllb"], strict=False):  # a loop is stopped early
        assert " ".join(whole.split()).startswith(ours) and len(ours) >= min(40, len(whole.strip()))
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
def test_a_cure_lowers_the_loss_of_its_examples_in_a_folder_that_transformers_loads(case, tuned):
    before, after = tuned[case]
    assert after < before


def test_a_cure_teaches_the_tokens_that_generation_starts_with(tuned):
    assert tuned["starts"] == dict.fromkeys(["m2m", "nllb", "mbart50", "mbart"], True)


def test_replay_lowers_the_loss_in_the_kept_language(tuned):
    assert tuned["kept"][1] < tuned["kept"][0]


def test_an_interrupted_cure_ends_with_the_same_weights(tuned):
    assert tuned["resumed"] == {"updates": 3, "difference": 0}


def test_the_recorded_number_of_updates_repeats_a_cure_exactly(tuned):
    assert tuned["repeated"] == 0


def test_no_model_is_saved_if_the_parent_is_best_on_held_out_text(tuned):
    assert not tuned["harmful"]


def test_the_saved_model_keeps_its_dtype_and_its_own_head_and_can_be_read_by_others(tuned):
    assert tuned["saved"] == [["torch.bfloat16", "644"], ["torch.bfloat16", "644"], 1]


def test_a_change_below_bf16s_step_survives_on_average(tuned):
    assert tuned["rounding"] == pytest.approx(0.1, abs=0.005)


def test_a_large_model_gets_an_adapter_and_a_huge_one_an_error(tuned):
    assert (
        tuned["adapter"][:3] == [False, True, True] and "need 35.1 GB even with LoRA" in tuned["adapter"][3]
    )
