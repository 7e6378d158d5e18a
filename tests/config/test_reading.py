import pytest
from hypothesis import given
from hypothesis import strategies as st

from goodlearner.config.general import General
from goodlearner.core.errors import UserError
from goodlearner.core.yaml_files import from_file, read_overrides
from goodlearner.studies.loading import load_config
from making import write


@given(st.from_regex(r"[0-9]{1,4}(\.[0-9]{1,3})?", fullmatch=True))
def test_a_name_that_looks_like_a_number_stays_as_written(tmp_path, name):
    write(tmp_path / "a.yaml", [f"name: {name}"])
    for values in (from_file(tmp_path / "a.yaml"), read_overrides([], [f"name={name}"])):
        assert loaded_name(values) == name


def loaded_name(values):
    return General(preset="smoke", **values).name


def test_numbers_keep_their_value(tmp_path):
    write(tmp_path / "a.yaml", ["length: {recipe: {dropout: 0.10, updates: 010, learning_rate: 1.0e-3}}"])
    recipe = load_config(from_file(tmp_path / "a.yaml")).sections["length"].recipe
    assert (recipe.dropout, recipe.updates, recipe.learning_rate) == (0.1, 10, 0.001)


@pytest.mark.parametrize(
    "lines",
    [["length: {bins: [5]}", "seeds: [1]", "length: {end_bin: 5}"], ["a:", "  length: 1", "  'length': 2"]],
)
def test_a_key_given_twice_is_refused(lines, tmp_path):
    write(tmp_path / "a.yaml", lines)
    with pytest.raises(UserError, match=r"a\.yaml: the key `length` is given twice, on lines \d and 3"):
        from_file(tmp_path / "a.yaml")


def test_a_merged_key_may_be_overridden(tmp_path):
    write(tmp_path / "a.yaml", ["a: &a {x: 1, y: 1}", "b: {c: &c {<<: *a, x: 2}}", "d: {<<: *c, y: 3}"])
    assert from_file(tmp_path / "a.yaml") == {
        "a": {"x": 1, "y": 1},
        "b": {"c": {"x": 2, "y": 1}},
        "d": {"x": 2, "y": 3},
    }


def test_null_on_the_command_line_removes_a_value_and_no_is_norwegian():
    values = read_overrides([], ["length={recipe: {updates: null, epochs: 2}}", "caveat=null"])
    config = load_config(values)
    assert config.sections["length"].recipe.updates is None and config.label == "preset laptop"
    assert read_overrides([], ["x=[en, no]"]) == {"x": ["en", "no"]}
