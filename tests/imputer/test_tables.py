"""The imputer takes any two tables, and behaves as a scikit-learn estimator."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from taxfuse import Imputer


@pytest.fixture
def tables(rng):
    X = pd.DataFrame({"age": rng.integers(18, 90, 300), "score": rng.normal(size=300)})
    Y = pd.DataFrame({"pay": rng.lognormal(size=300), "rent": rng.lognormal(size=300)})
    return X, Y, pd.Series(rng.uniform(1, 9, 300))


def every_type(group):
    return pd.DataFrame(
        {
            "flag": group == 1,
            "small": group.astype("int8"),
            "huge": 2**60 * (group + 1) + 1,
            "nullable": pd.array(group, "Int64"),
            "single": group.astype("float32") / 3,
            "text": np.array(["a", "b", "c"])[group],
            "mixed": pd.Series([1, "b", (2, 3)]).to_numpy()[group],
            "category": pd.Categorical.from_codes(group, ["x", "y", "z", "unused"]),
            "date": pd.to_datetime(group, unit="D", utc=True),
        }
    )


def test_targets_of_every_type_keep_their_type_and_follow_the_predictor(method, rng):
    X = pd.DataFrame({"group": rng.integers(3, size=150)})
    Y = every_type(X["group"].to_numpy())
    assert_frame_equal(Imputer(method, n_estimators=2, random_state=0).fit(X, Y).sample(X), Y)


@pytest.mark.parametrize("name", every_type(np.arange(3)).columns)
def test_a_predictor_of_any_type_is_used(name, rng):
    group = rng.integers(2, size=200)
    X, Y = every_type(group)[[name]], pd.DataFrame({"y": group + 5})
    assert_frame_equal(Imputer(random_state=0).fit(X, Y).sample(X[::-1]), Y[::-1])


def test_an_unseen_label_counts_as_the_commonest():
    X = pd.DataFrame({"region": ["north"] * 20 + ["south"] * 30})
    imputer = Imputer(random_state=0).fit(X, pd.DataFrame({"y": [1] * 20 + [2] * 30}))
    assert imputer.sample(pd.DataFrame({"region": ["east"] * 9}))["y"].eq(2).all()


def test_draws_have_the_targets_columns_and_the_recipients_index(tables):
    X, Y, _ = tables
    recipients = X[:4].set_axis(pd.Index(["b", "a", "b", "a"], name="id"))
    draws = Imputer(families=[["rent"]]).fit(X, Y).sample(recipients)
    assert draws.columns.equals(Y.columns)
    pd.testing.assert_index_equal(draws.index, recipients.index)


def test_no_recipients_give_no_draws(tables):
    X, Y, _ = tables
    assert_frame_equal(Imputer().fit(X, Y).sample(X[:0]), Y[:0])


def test_one_donor_gives_its_values_to_everyone(method, tables):
    X, Y, _ = tables
    assert Imputer(method).fit(X[:1], Y[:1]).sample(X).eq(Y.iloc[0]).all(axis=None)


def test_the_order_of_predictors_and_of_a_series_of_weights_changes_nothing(tables):
    X, Y, weights = tables
    expected = Imputer(random_state=0).fit(X, Y, weights.to_numpy()).sample(X)
    imputer = Imputer(random_state=0).fit(X.iloc[:, ::-1], Y, weights[::-1])
    assert_frame_equal(imputer.sample(X.assign(unused=np.nan)), expected)


def test_the_callers_tables_and_the_imputer_do_not_affect_each_other(tables):
    X, Y, weights = tables
    before = X.copy(), Y.copy(), weights.copy()
    imputer = Imputer().fit(X, Y, weights)
    draws = imputer.sample(X)
    assert all(table.equals(copy) for table, copy in zip(tables, before, strict=True))
    X.iloc[:100], Y.iloc[:100], weights.iloc[:100] = 1, 1, 1
    assert_frame_equal(imputer.sample(before[0]), draws)


def test_draws_repeat_until_another_seed_is_given(tables):
    X, Y, _ = tables
    imputer = Imputer().fit(X, Y)
    assert_frame_equal(imputer.sample(X), imputer.sample(X))
    assert not imputer.sample(X, random_state=1).equals(imputer.sample(X, random_state=2))


@pytest.mark.parametrize("families", [None, [["pay", "rent"]]])
def test_threads_change_nothing(method, families, tables):
    X, Y, weights = tables
    one = Imputer(method, families=families, random_state=0, n_jobs=1)
    many = clone(one).set_params(n_jobs=3)
    assert_frame_equal(one.fit(X, Y, weights).sample(X), many.fit(X, Y, weights).sample(X))


def test_a_pickled_imputer_draws_alike_and_a_clone_is_unfitted(method, tables):
    X, Y, _ = tables
    imputer = Imputer(method).fit(X, Y)
    assert_frame_equal(pickle.loads(pickle.dumps(imputer)).sample(X), imputer.sample(X))
    with pytest.raises(NotFittedError):
        clone(imputer).sample(X)


amounts = st.sampled_from([0.0, 1.0, -1.0]) | st.floats(-1e12, 1e12)
donor = st.tuples(amounts, amounts, amounts, st.just(0.0) | st.floats(1e-6, 1e6))


@given(st.lists(donor, max_size=60), st.sampled_from([None, [["a", "b"]]]))
def test_every_draw_is_the_value_of_a_donor_with_weight(rows, families):
    donors = pd.DataFrame([*rows, (0.0, 0.0, 1.0, 1.0)], columns=["x", "a", "b", "weight"])
    imputer = Imputer(families=families, random_state=0)
    imputer.fit(donors[["x"]], donors[["a", "b"]], donors["weight"])
    draws = imputer.sample(donors)
    assert draws.isin(donors[donors["weight"] > 0].to_dict("list")).all(axis=None)


def test_many_draws_differ_and_start_with_the_single_one(tables):
    X, Y, _ = tables
    imputer = Imputer().fit(X, Y)
    first, second = imputer.sample_many(X, 2)
    assert_frame_equal(first, imputer.sample(X))
    assert first.eq(second).mean().max() < 0.3
