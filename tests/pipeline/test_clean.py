"""`clean` keeps whatever a saved config needs."""

from pathlib import Path

import pytest

from goodlearner.cli.clean import clean
from stand_ins import Pipeline, own_length_study

RESULTS = Path("results/smoke")


@pytest.fixture
def pipeline(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("goodlearner.pipeline.running.startup.try_lock", lambda *given, **options: 0)
    return Pipeline(monkeypatch)


def models():
    return len(list(RESULTS.glob("models/*/model.json")))


@pytest.mark.parametrize(("later", "kept"), [("table_4_2", 3), ("baseline", 4)])
def test_the_models_of_an_interrupted_run_stay_until_it_is_given_up(later, kept, pipeline, tmp_path):
    study = own_length_study(tmp_path)
    pipeline.run("baseline", seeds=[2], **study)  # the preset's `probes` would keep the model of seed 1
    pipeline.run("baseline", jobs=4, seeds=[2, 3, 4, 5, 6], **study)
    pipeline.run(later, seeds=[9], **study)
    clean([RESULTS], removes=True)
    assert models() == kept
    clean([RESULTS], removes=True, keeps_unfinished=False)
    assert models() == 1


def test_a_finished_target_gives_way_only_to_one_that_has_finished_too(pipeline, tmp_path):
    study = own_length_study(tmp_path)
    pipeline.run("baseline", seeds=[7], **study)
    pipeline.run("baseline", jobs=1, seeds=[8], **study)
    clean([RESULTS], removes=True)
    assert models() == 2
    pipeline.run("baseline", seeds=[8], **study)
    clean([RESULTS], removes=True)
    assert models() == 1 and not pipeline.plan("baseline", seeds=[8], **study).tasks
