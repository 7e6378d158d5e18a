"""`engine: torch` in an environment that has PyTorch but no fairseq: the tagger's."""

import json
import sys

from goodlearner.cli.doctor import timed_workload
from goodlearner.core.workspace import Workspace
from goodlearner.environments import environment
from goodlearner.runtime.requirements import check_engine
from goodlearner.studies.loading import load_config
from making import goodlearner, run


def test_a_run_and_a_translation_need_no_fairseq(tmp_path):
    config = ["preset=smoke", "engine=torch", f"environments={{torch: {environment('tagger')}}}"]
    run(tmp_path, "figure_5_4", "figure_4_10", "--config", *config)
    summaries = [json.loads(path.read_text()) for path in tmp_path.glob("results/smoke/models/*/model.json")]
    assert summaries and all(
        each["engine"] == "torch" and "fairseq" not in each["versions"] for each in summaries
    )
    assert goodlearner(tmp_path, "translate", "django-target-5+20", stdin=b"Save\n").strip()


def test_an_environment_without_pytorch_is_named(tmp_path):
    config = ["engine=torch", f"environments={{torch: {sys.executable}}}"]
    assert "has PyTorch" in goodlearner(tmp_path, "doctor", "--config", *config, succeeds=False)


def test_plan_uses_the_speed_that_doctor_measured(tmp_path, monkeypatch):
    config = [
        "--config",
        "preset=smoke",
        "device=cpu",
        f"environments={{fairseq: {environment('fairseq-cpu')}}}",
    ]
    monkeypatch.setenv("GOODLEARNER_CACHE", str(tmp_path))
    assert "| assumed" in goodlearner(tmp_path, "plan", "table_4_1", *config)
    checked = goodlearner(tmp_path, "doctor", *config)
    assert checked.count("ok: ") == 4 and "target tokens a second" in checked
    assert "as `goodlearner doctor` measured" in goodlearner(tmp_path, "plan", "table_4_1", *config)


def test_doctor_times_a_model_that_says_something_of_the_device():
    laptop, thesis = (load_config({"preset": preset}) for preset in ("laptop", "thesis"))
    widths = [
        timed_workload(config, device).recipe.width
        for device in ("cpu", "cuda")
        for config in (laptop, thesis)
    ]
    assert widths == [96, 256, 512, 512]


def python_with_pytorch(folder, version):
    (python := folder / "python").write_text(f"#!/bin/sh\necho {version}\n")
    python.chmod(0o755)
    return python


def test_an_old_pytorch_is_refused_before_any_job(tmp_path):
    config = [
        "preset=smoke",
        "engine=torch",
        f"environments={{torch: {python_with_pytorch(tmp_path, '2.3.1+cu121')}}}",
    ]
    said = goodlearner(tmp_path, "run", "table_4_1", "--config", *config, succeeds=False)
    assert "has PyTorch 2.3.1+cu121, but training needs 2.4 or newer" in said
    assert not list(tmp_path.glob("results/smoke/data/*"))


def test_a_missing_compiler_is_named(tmp_path, monkeypatch, capsys):
    environments = {"torch": str(python_with_pytorch(tmp_path, "2.10.0"))}
    monkeypatch.setenv("CC", "no-such-compiler")
    check_engine(Workspace("", "cuda", engine="torch", environments=environments, compiles=True))
    assert "there is no C compiler" in capsys.readouterr().err
