import keyword
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from linreg_teach import datasets
from linreg_teach.errors import LinregError

# Rows, and rows with a missing value, as the sources document them.
SIZES = {
    "anes96": (944, 0),
    "anscombe": (44, 0),
    "barley": (120, 0),
    "cars": (406, 14),
    "co2": (2284, 59),
    "elnino": (61, 0),
    "engel": (235, 0),
    "forbes": (17, 0),
    "grunfeld": (220, 0),
    "longley": (16, 0),
    "macrodata": (203, 0),
    "nile": (100, 0),
    "penguins": (344, 11),
    "randhie": (20190, 0),
    "seattle_weather": (1461, 0),
    "stackloss": (21, 0),
    "statecrime": (51, 0),
    "strikes": (62, 0),
    "wheat": (52, 2),
}


def test_every_file_is_in_the_catalogue():
    files = sorted(path.stem for path in Path(datasets.__file__).parent.glob("*.csv"))
    assert datasets.names() == files == list(SIZES)


@pytest.mark.parametrize("name", SIZES)
def test_a_set_has_its_rows_and_matches_its_description(name):
    frame, about = datasets.load(name), datasets.describe(name)
    assert (len(frame), frame.isna().any(axis=1).sum()) == SIZES[name]
    assert list(frame) == [column.name for column in about.columns]
    for column in frame:
        assert re.fullmatch("[a-z][a-z0-9_]*", column)
        assert not keyword.iskeyword(column)
    assert all([about.title, about.row, about.source, about.licence])
    assert max(map(len, repr(about).splitlines())) <= 80


def test_a_description_shows_units_source_and_licence():
    text = str(datasets.describe("forbes"))
    assert "boiling_point  Boiling point of water (°F)" in text
    assert re.search("^Source +James D. Forbes", text, re.MULTILINE)
    assert re.search("^Licence +Public domain", text, re.MULTILINE)


def test_changing_a_frame_does_not_change_the_next():
    first = datasets.load("nile")
    first.loc[0, "volume"] = -1
    assert datasets.load("nile").loc[0, "volume"] == 1120


def test_case_and_spaces_in_a_name_do_not_matter():
    pd.testing.assert_frame_equal(datasets.load(" Forbes"), datasets.load("forbes"))


@pytest.mark.parametrize("call", [datasets.load, datasets.describe])
def test_an_unknown_name_gets_the_nearest_and_the_list(call):
    with pytest.raises(LinregError, match="Did you mean 'penguins'.*anscombe, barley"):
        call("pengiun")
    for name in [None, "", "../cars", ["cars"]]:
        with pytest.raises(LinregError, match="no data set called"):
            call(name)


def test_the_faults_of_the_cars_source_are_mended():
    cars = datasets.load("cars")
    assert cars["year"].dtype.kind == "i"
    assert cars["year"].value_counts()[[1980, 1981, 1982]].tolist() == [29, 30, 31]
    assert cars["name"].str.islower().all()


def test_the_quartet_shares_one_line():
    for _, series in datasets.load("anscombe").groupby("series"):
        assert np.polyfit(series["x"], series["y"], 1).round(2).tolist() == [0.5, 3.0]


def test_dates_are_dates():
    co2 = datasets.load("co2")
    assert (co2["date"].diff().dropna() == pd.Timedelta(weeks=1)).all()
    assert (co2["year"].astype(int) == co2["date"].dt.year).all()
