import numpy as np

from goodlearner.publication.packing import pack, unpack
from properties import given, st

NUMBERS = st.integers(-(2**20), 2**20)


@st.composite
def columns(draw):
    count = draw(st.integers(0, 5))

    def column(row):
        return draw(st.lists(row, min_size=count, max_size=count))

    return {
        "bleu": column(st.lists(NUMBERS, min_size=10, max_size=10)),
        "chrf": column(st.lists(NUMBERS, min_size=18, max_size=18)),
        "ter": column(st.tuples(NUMBERS, st.sampled_from([1.0, 2.5])).map(list)),
        "capped": column(st.booleans()),
        "lengths": column(NUMBERS),
        "curves": column(st.lists(st.sampled_from([0.0, 1.0, 0.25]), max_size=10)),
    }


@given(st.lists(columns(), max_size=3))
def test_every_column_comes_back(tmp_path_factory, tests):
    path = tmp_path_factory.mktemp("packed") / "file"
    pack(path, {str(number): {"cap": 3, "sentences": each} for number, each in enumerate(tests)})
    for before, after in zip(tests, unpack(path).values(), strict=True):
        restored = {
            name: each.tolist() if isinstance(each, np.ndarray) else each
            for name, each in after["sentences"].items()
        }
        assert (restored, after["cap"]) == (before, 3)
