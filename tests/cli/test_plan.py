"""`goodlearner plan`, with and without a budget."""

import re
import shlex

import pytest

from making import invoked

CPU = "--config", "device=cpu"


def minutes(text):
    count, unit = re.search(r"about ([\d.,]+) (minutes|hours)", text).groups()
    return float(count.replace(",", "")) * (60 if unit == "hours" else 1)


def test_it_leads_with_the_total_and_lists_models_only_on_request(tmp_path):
    _, said = invoked(tmp_path, "plan", "quickstart", *CPU)
    assert said.startswith("Total: about") and "| figure_4_4 " in said and "models/" not in said
    assert invoked(tmp_path, "plan", "quickstart", "--models", *CPU)[1].count("| models/") == 13


def test_a_local_copy_of_a_download_costs_what_the_download_does(tmp_path):
    (tmp_path / "sittings.tar.xz").touch()
    plan = "plan", "figure_4_4", *CPU, "preset=desktop"
    local = invoked(tmp_path, *plan, "downloads={europarl: sittings.tar.xz}")[1]
    assert minutes(local) == minutes(invoked(tmp_path, *plan)[1])


def test_the_chosen_command_keeps_to_the_budget_and_one_more_seed_would_not(tmp_path):
    _, said = invoked(tmp_path, "plan", "chapter_4", "--hours", 0.6, *CPU)
    _, _, *arguments, seeds = shlex.split(re.search(r"goodlearner run.*", said)[0])
    assert "device=cpu" in arguments and seeds.count(",") >= 2
    assert minutes(invoked(tmp_path, "plan", *arguments, seeds)[1]) == minutes(said) <= 36
    assert (
        seeds.count(",") == 19
        or minutes(invoked(tmp_path, "plan", *arguments, seeds.replace("]", ",99]"))[1]) > 36
    )


def test_where_nothing_fits_it_names_the_least(tmp_path):
    _, said = invoked(tmp_path, "plan", "slides_forgetting", "--disk", "1KB", *CPU)
    assert said.startswith("Nothing fits. The least is to judge T1 on 3 seeds")


@pytest.mark.parametrize(
    "limit", [("--hours", "0"), ("--hours", "nan"), ("--disk", "50"), ("--disk", "much")]
)
def test_a_limit_that_means_nothing_is_refused(limit, tmp_path):
    status, said = invoked(tmp_path, "plan", *limit)
    assert status == 1 and f"`{limit[0]}` needs" in said
