import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from taxfuse import rank_share
from taxfuse.frames.predictors import has_earnings
from taxfuse.frames.rank import spread_share

amounts = st.one_of(st.sampled_from([0.0, -5.0, 1e6]), st.floats(-1e9, 1e9))
weighted = st.lists(st.tuples(amounts, st.floats(1e-9, 1e9)), min_size=1, max_size=30).map(
    lambda rows: np.array(rows).T
)


def test_a_small_case_by_hand():
    assert rank_share([100, 0, 0, 50], [1, 2, 4, 3]).tolist() == [0.05, 0.7, 0.7, 0.25]


@given(weighted)
def test_shares_lie_strictly_between_zero_and_one(rows):
    shares = rank_share(*rows)
    assert ((shares > 0) & (shares < 1)).all()


@given(weighted)
def test_the_mean_share_is_one_half(rows):
    assert np.average(rank_share(*rows), weights=rows[1]) == pytest.approx(0.5)


@given(weighted)
def test_more_income_never_gets_a_larger_share_and_ties_share_one(rows):
    values, shares = rows[0], rank_share(*rows)
    assert (shares[:, None] <= shares)[values[:, None] >= values].all()


@given(weighted, st.floats(1e-3, 1e3), st.randoms())
def test_order_scale_and_splitting_change_nothing(rows, scale, random):
    values, weights = rows
    order = random.sample(range(2 * len(values)), 2 * len(values))
    split = rank_share(np.tile(values, 2)[order], np.append(weights, 3 * weights)[order] * scale)
    np.testing.assert_allclose(split, np.tile(rank_share(values, weights), 2)[order])


@given(weighted, st.floats(1e-9, 1e9))
def test_a_missing_value_gets_no_rank_and_moves_nobody(rows, weight):
    shares = rank_share(np.append(np.nan, rows[0]), np.append(weight, rows[1]))
    np.testing.assert_array_equal(shares, np.append(np.nan, rank_share(*rows)))


@given(weighted)
def test_the_rank_equals_its_pairwise_definition(rows):
    values, weights = rows
    pairwise = [weights[values > own].sum() + weights[values == own].sum() / 2 for own in values]
    np.testing.assert_allclose(rank_share(values, weights), pairwise / weights.sum())


@given(st.lists(st.tuples(*[st.one_of(amounts, st.just(np.nan))] * 2), min_size=1))
def test_the_earnings_flag(rows):
    units = pd.DataFrame(rows, columns=["employment_income", "self_employment_income"])
    expected = [np.nan if np.isnan(row).any() else float(row != (0, 0)) for row in rows]
    np.testing.assert_array_equal(has_earnings(units), expected)


def test_earnings_that_cancel_are_still_earnings():
    units = pd.DataFrame({"employment_income": [900.0], "self_employment_income": [-900.0]})
    assert has_earnings(units).tolist() == [1]


@pytest.mark.parametrize("weights", [[1, -1], [1, np.nan], [0, 0], [1]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match=r"[Ww]eights"):
        rank_share([1, 2], weights)


def test_series_are_matched_by_label_and_may_be_nullable():
    values = pd.Series([10, None, 20], index=list("abc"), dtype="Int64")
    weights = pd.Series([1.0, 5.0, 3.0], index=list("cba"))
    np.testing.assert_array_equal(rank_share(values, weights), [0.625, np.nan, 0.125])


def test_positions_fill_their_tie_and_stay_inside_it():
    values = np.repeat([9.0, 0.0], [250, 750])
    positions = spread_share(values, np.ones(1000), np.random.default_rng(0))
    assert positions[:250].max() < 0.25 <= positions[250:].min() < 0.27
    assert positions.max() > 0.98
