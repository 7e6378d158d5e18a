"""The real unbabel-comet, on tiny checkpoints. Not part of ./check: run `pytest tests/optional`."""

import subprocess
from pathlib import Path

import pytest

from goodlearner.environments import environment
from goodlearner.studies import multilingual
from goodlearner.studies.loading import load_config
from making import make

CLASSES = {"comet": "regression_metric", "comet_qe": "referenceless_regression_metric"}


def test_scores_equal_those_of_the_stock_command(tmp_path):
    programs, models = environment("comet") / "bin", {}
    for metric, kind in CLASSES.items():
        subprocess.run(
            [programs / "python", Path(__file__).with_name("tiny_comet.py"), tmp_path / metric, kind],
            check=True,
        )
        models[metric] = str(tmp_path / metric / "checkpoints/model.ckpt")
    settings = load_config({"preset": "smoke", "multilingual": {"comet": models}}).sections["multilingual"]
    step = multilingual.scored_systems(False, settings, 1)["comet", 1]
    summaries = {("comet", 1): make(step, tmp_path), ("translations", 1): make(step.evaluation, tmp_path)}
    ((_, ours),) = multilingual.scores(settings, summaries)

    columns, files = summaries["translations", 1]["checkpoints"]["chosen"]["de-en"]["sentences"], []
    for flag, column in [("-s", "source"), ("-t", "output"), ("-r", "target")]:
        (tmp_path / column).write_text("".join(f"{line}\n" for line in columns[column]))
        files += [flag, tmp_path / column]
    for metric, model in models.items():
        command = [
            programs / "comet-score",
            *files,
            "--model",
            model,
            "--gpus",
            "0",
            "--only_system",
            "--quiet",
        ]
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        # The command runs the model in half precision.
        assert ours[metric] == pytest.approx(float(printed.split()[-1]), abs=1e-3)
    assert ours["comet"] != ours["comet_qe"]
