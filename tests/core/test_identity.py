import inspect
import json
from dataclasses import replace
from pathlib import Path
from unittest import mock

import pytest

from goodlearner.config.general import General, GpuSettings
from goodlearner.core.descriptions.models import Model
from goodlearner.core.descriptions.revisions import REVISIONS
from goodlearner.core.descriptions.steps import KINDS, lineage, pack, unpack
from goodlearner.core.errors import UserError
from goodlearner.core.locations import PACKAGE
from goodlearner.job import WORKERS
from goodlearner.pipeline.targets import all_steps, configured_targets
from goodlearner.studies.loading import load_config
from making import corpus_of


def steps(target=None, **overrides):
    chosen = [
        each for name, each in configured_targets(load_config(overrides)).items() if target in (None, name)
    ]
    return lineage(step for configured in chosen for step in configured.steps.values())


def models(target=None, **overrides):
    return {folder for folder, step in steps(target, **overrides).items() if isinstance(step, Model)}


def test_names_of_released_results_do_not_change(monkeypatch):
    """If this fails, users' finished models would be trained again."""
    monkeypatch.setitem(REVISIONS, "Model", 1)  # as it was then
    assert "models/strings-copy-5436aa753e" in models("table_4_1", preset="thesis")
    released = {"text_edition": 1, "length": {"recipe": {"updates": None}}}
    assert "models/czeng-target-10-a4bcfd1377" in models("figure_4_4", preset="thesis", **released)


def test_a_changed_default_renames_the_models():
    model = next(step for step in steps("table_4_1").values() if isinstance(step, Model))
    source = Path(inspect.getfile(Model)).read_text().replace("default=1e-4", "default=0.5")
    with mock.patch.dict(KINDS):
        exec(source, later := {"__name__": Model.__module__})
    stated = {name: value for name, value in vars(model.recipe).items() if name != "weight_decay"}
    assert replace(model, recipe=later["Recipe"](**stated)).folder != model.folder
    assert replace(model, recipe=later["Recipe"](**stated, weight_decay=1e-4)).folder == model.folder


def test_too_many_steps_are_refused():
    config = load_config({"seeds": list(range(100)), "similarity": {"removed": list(range(1, 101))}})
    with pytest.raises(UserError, match="over 50,000 steps"):
        all_steps(configured_targets(config).values())


def test_every_step_survives_the_passage_to_its_job():
    for folder, step in steps(preset="thesis").items():
        sent = json.dumps(pack(step))
        assert unpack(json.loads(sent)).folder == folder


def test_circumstances_and_decoding_rename_no_model():
    assert models(name="other", device="cuda", threads=4, length={"decoding": {"beam": 2}}) == models()


def test_every_general_key_that_changes_a_model_is_in_its_hash():
    """The others say where a run happens, or only draw other random numbers, as another machine would."""
    hashed = {
        "preset",
        "precision",
        "seeds",
        "sweep",
        "plugins",
        "text_edition",
        "group_near_duplicates",
        "corpora",
        "downloads",
    }
    circumstances = {
        "name",
        "caveat",
        "style",
        "labels",
        "order",
        "device",
        "engine",
        "threads",
        "environments",
    }
    assert set(General.model_fields) == hashed | circumstances | {"gpu", "cluster"}
    assert set(GpuSettings.model_fields) == {"bf16", "per_model", "small_models", "graphs", "compile"}
    for target in ("figure_4_4", "table_5_3"):
        assert models(target, gpu={"bf16": False}) == (in_fp32 := models(target, precision="fp32"))
        assert in_fp32.isdisjoint(models(target) | models(target, precision="bf16"))


def test_a_run_that_left_the_precision_out_of_its_hashes_still_finds_its_models():
    config = load_config({"gpu": {"bf16": False}}, revisions={"Model": 1})
    assert all(
        each.precision == "auto"
        for each in configured_targets(config)["figure_4_4"].lineage.values()
        if isinstance(each, Model)
    )


def test_a_setting_renames_only_the_models_it_touches():
    assert {name.rpartition("-")[0] for name in models(length={"full_updates": 7}) - models()} == {
        "models/software-de-long"
    }
    assert models("table_4_1", strings={"recipe": {"warmup": 7}}).isdisjoint(models("table_4_1"))


def test_a_new_seed_adds_models_and_keeps_the_old():
    assert models() < models(seeds=[1, 2]) and len(models(seeds=[1, 2])) == 2 * len(models())


def test_figures_share_their_models():
    baseline = models("figure_4_12", preset="thesis") & models("figure_4_17", preset="thesis")
    assert len(baseline) == 1
    assert len(models("figure_4_9", preset="thesis") & models("figure_4_4", preset="thesis")) == 4


def test_a_corpus_is_named_by_content_not_by_path(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    here, there = (corpus_of(folder, train=[("a", "b")]) for folder in (tmp_path, tmp_path / "elsewhere"))
    assert here.folder == there.folder != corpus_of(tmp_path, train=[("a", "c")]).folder
    assert replace(here, max_characters=9).folder != here.folder


def test_chapter_6_reuses_the_bilingual_and_joint_baselines_of_chapter_5():
    assert len(models("table_6_1", preset="thesis") & models("table_5_4", preset="thesis")) == 5


def test_every_worker_exists():
    assert all((PACKAGE / f"{name.replace('.', '/')}.py").exists() for name in WORKERS.values())
