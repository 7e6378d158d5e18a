import pandas as pd
import pytest
from matplotlib.figure import Figure

from goodlearner.report import tables
from goodlearner.report.axes import log_ticks, tick_labels
from goodlearner.report.figures import draw
from goodlearner.report.lines import draw_lines
from goodlearner.report.pivot import pivot
from goodlearner.report.views import Examples, Lines, Table
from making import read_csv

NASTY = r"=1+1 | <b>_x_</b> 50% $a^b$ \input{x} & #"


def rows(*values):
    return [
        {"task": task, "bin": bin, "seed": seed, "metric": "bleu", "value": value}
        for task, bin, seed, value in values
    ]


def test_seeds_become_mean_and_deviation_and_gaps_stay_empty():
    grid = pivot(rows(("a", 5, 1, 1.0), ("a", 5, 2, 3.0), ("b", 10, 1, 7.25)), Table(("task",), ("bin",)))
    assert grid == [["Task", "5", "10"], ["a", "2.0 ± 1.4", "–"], ["b", "–", "7.2"]]


def test_a_count_has_a_deviation_only_if_the_seeds_differ():
    counts = rows(("a", 5, 1, 1200), ("a", 5, 2, 1200), ("a", 10, 1, 10), ("a", 10, 2, 20))
    grid = pivot([row | {"metric": "pairs"} for row in counts], Table(("task",), ("bin",)))
    assert grid[1] == ["a", "1,200", "15 ± 7"]


def test_users_text_stays_text(tmp_path):
    example = [{"example": 1, "seed": 1, "metric": "source", "value": NASTY}]
    tables.write_csv(tmp_path / "a.csv", [*example, example[0] | {"value": -0.5}])
    assert [row["value"] for row in read_csv(tmp_path / "a.csv")] == [f"'{NASTY}", "-0.5"]
    grid = pivot(example, Examples())
    assert r"=1+1 \| \<b\>\_x\_\</b\> 50% \$a^b\$ \\input{x} \& #" in tables.markdown(grid, "")
    assert r"50\% \$a\textasciicircum{}b\$ \textbackslash{}input\{x\} \& \# \\" in tables.latex(grid, "")


def test_a_figure_takes_any_system_name_and_is_the_same_each_time(tmp_path):
    values = rows(
        *((name, bin, seed, bin * seed) for name in (r"$\bad{$", "b") for bin in (5, 10) for seed in (1, 2))
    )
    for stem in ("first", "second"):
        draw(values, Lines(x="bin", metrics=("bleu",), hue=("task",)), NASTY, tmp_path / stem)
    for suffix in ("pdf", "png"):
        assert (tmp_path / f"first.{suffix}").read_bytes() == (tmp_path / f"second.{suffix}").read_bytes()


@pytest.mark.parametrize(("best", "top"), [(4.0, 20.6), (40.0, 103)])
def test_accuracies_that_are_all_near_zero_get_a_shorter_axis(best, top):
    frame = pd.DataFrame({"task": "a", "bin": [5, 10], "seed": 1, "accuracy": [best, 0.0]})
    draw_lines(figure := Figure(), frame, Lines(x="bin", metrics=("accuracy",), hue=("task",)))
    assert figure.axes[0].get_ylim()[1] == pytest.approx(top)


@pytest.mark.parametrize("only", [0, 0.5, 12000])
def test_systems_at_a_single_x_stand_side_by_side_over_one_tick(only):
    frame = pd.DataFrame({"task": ["a", "b", "c"], "bin": only, "seed": 1, "bleu": 20.0})
    draw_lines(figure := Figure(), frame, Lines(x="bin", metrics=("bleu",), hue=("task",)))
    left, middle, right = (line.get_xdata()[0] for line in figure.axes[0].lines)
    assert left < middle == only < right
    assert list(figure.axes[0].get_xticks()) == [only]


def test_a_panel_without_values_is_not_shown():
    frame = pd.DataFrame(
        {"task": "a", "origin": ["ours", "thesis"], "bin": 5, "seed": 1, "bleu": [9.0, None]}
    )
    draw_lines(figure := Figure(), frame, Lines(x="bin", metrics=("bleu",), hue=("task",), columns="origin"))
    assert [axes.get_visible() for axes in figure.axes] == [True, False]


def test_a_grid_in_half_decades_has_short_labels():
    assert tick_labels([0, 3e4, 1e5, 3e7, 1e8], room=55) == ["0", "3e4", "1e5", "3e7", "1e8"]


def test_a_long_grid_in_half_decades_is_labelled_at_its_decades():
    grid = [0, 1e4, 3e4, 1e5, 3e5, 1e6, 3e6, 1e7]
    assert tick_labels(grid, room=55) == ["0", "1e4", "", "1e5", "", "1e6", "", "1e7"]
    small = [0, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1]
    assert tick_labels(small, room=42) == ["0", "0.0001", "", "0.001", "", "0.01", "", "0.1"]


@pytest.mark.parametrize(("lowest", "highest"), [(0.97, 1.02), (0.7, 1.7), (1.1, 4.9), (0.6, 4), (0.01, 90)])
def test_a_logarithmic_axis_has_at_least_two_ticks(lowest, highest):
    ticks = log_ticks(lowest, highest).tick_values(lowest, highest)
    assert sum(lowest <= tick <= highest for tick in ticks) >= 2


def test_a_difference_is_marked_only_if_significant_under_every_seed():
    scores = rows(("a", 5, 1, 1.0), ("a", 5, 2, 1.0), ("b", 5, 1, 2.0), ("b", 5, 2, 2.0))
    p_values = [
        row | {"metric": "p_value", "value": p}
        for row, p in zip(scores, [0.01, 0.04, 0.01, 0.2], strict=True)
    ]
    budgets = [row | {"metric": "budget", "value": 0.25 * row["seed"]} for row in scores[:2]]
    grid = pivot(scores + p_values + budgets, Table(("task",), ("bin",), ("bleu",), beside="budget"))
    assert grid == [["Task", "Budget", "5"], ["a", "0.25, 0.5", "1.0 ± 0.0†"], ["b", "–", "2.0 ± 0.0"]]
