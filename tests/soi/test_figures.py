import pytest

from taxfuse import soi
from taxfuse.errors import InputError
from taxfuse.soi.published import is_total

SERIES = ["year", "table", "state", "filing_status", "series", "sign"]


def test_the_published_headlines_of_2023_come_out():
    bands = soi.by_band(2023, "agi")

    assert len(bands) == 19
    assert bands["returns"].sum() == pytest.approx(160_602_107, abs=3)
    assert bands["returns"].tolist()[-5:] == [368_931, 147_290, 203_229, 49_262, 30_382]
    assert round(bands["amount"].iloc[-1] / 1e9, 1) == 907.9
    assert round(soi.total(2023, "agi") / 1e9) == 15_286
    assert round(soi.total(2023, "income_tax_before_credits") / 1e9) == 2_273


def test_gains_are_two_fifths_of_the_top_band():
    gains, agi = soi.by_band(2023, "capital_gains", "positive"), soi.by_band(2023, "agi")

    assert round(gains["amount"].iloc[-1] / agi["amount"].iloc[-1], 3) == 0.395


def test_losses_are_negative():
    farm = [soi.total(2023, "farm", sign) for sign in ("positive", "negative", "net")]

    assert [round(amount / 1e9, 2) for amount in farm] == [17.66, -45.44, -27.79]


def test_colorados_agi_in_excess_of_a_million_a_return():
    top = soi.figures().query("state == 'CO' and series == 'agi' and agi_low == 1e6").dropna()

    assert round(top.eval("amount - 1e6 * returns").item() / 1e9, 2) == 31.64


def test_bands_add_up_to_their_totals():
    figures = soi.figures().dropna()

    totals = figures[is_total(figures)].set_index(SERIES)["amount"]
    summed = figures[~is_total(figures)].groupby(SERIES)["amount"].sum()

    assert (totals - summed).abs().max() <= 10_000


def test_combined_cells_are_marked_on_both_sides():
    lowest = soi.by_band(2023, "hsa_deduction").head(3)

    assert lowest["combined"].tolist() == [True, True, False]
    assert (lowest["returns"] > 0).tolist() == [True, False, True]


def test_an_unpublished_series_is_refused():
    with pytest.raises(InputError, match=r"tuition .* 2023"):
        soi.total(2023, "tuition")
