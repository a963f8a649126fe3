"""Draws follow the weighted donors' distribution."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from taxfuse import Imputer


def draw(X, Y, weights=None, onto=None, **settings):
    imputer = Imputer(random_state=0, **settings).fit(X, Y, weights)
    return imputer.sample(X if onto is None else onto)


def uniform(rng, count, names="x"):
    return pd.DataFrame({name: rng.random(count) for name in names})


def test_oversampling_with_matching_weights_moves_nothing(method, rng):
    X = uniform(rng, 4000)
    y = rng.lognormal(X["x"]) * rng.choice([-1, 0, 1], 4000)
    kept = np.flatnonzero((y > 2) | (rng.random(4000) < 0.4))
    weights = np.where(y[kept] > 2, 1, 2.5)
    drawn = draw(X.iloc[kept], pd.DataFrame({"y": y[kept]}, kept), weights, X, method=method)["y"]
    assert (y[kept] > 2).mean() > (y > 2).mean() + 0.12
    assert (drawn > 2).mean() == pytest.approx((y > 2).mean(), abs=0.04)
    assert (drawn < 0).mean() == pytest.approx((y < 0).mean(), abs=0.04)


def test_a_donor_of_weight_zero_is_never_drawn(method, rng):
    X, Y = uniform(rng, 500), uniform(rng, 500, "y")
    assert draw(X, Y, Y["y"] < 0.5, method=method)["y"].max() < 0.5


@pytest.mark.parametrize(
    "settings",
    [{}, {"n_estimators": 1}, {"min_samples_leaf": 1}, {"min_samples_leaf": 10**6}],
    ids=str,
)
def test_a_rare_extreme_donor_is_drawn_at_its_rate(settings, rng):
    X = pd.DataFrame({"x": rng.integers(3, size=50_000)})
    Y = uniform(rng, 50_000, "y")
    Y.loc[7, "y"] = 1e9
    drawn = draw(X, Y, onto=pd.concat([X] * 4), **settings)["y"]
    assert 2 <= (drawn == 1e9).sum() <= 6


def test_the_incumbents_method_reaches_an_extreme_donor_too(rng):
    X, Y = uniform(rng, 1000), uniform(rng, 1000, "y")
    Y.loc[7, "y"] = 1e9
    assert draw(X, Y, onto=X.loc[[7] * 50], method="gated_qrf")["y"].max() == 1e9


def test_the_thinnest_top_of_a_predictor_keeps_its_own_amounts(rng):
    X = uniform(rng, 200_000)
    Y = pd.DataFrame({"y": X["x"] ** -0.7})
    top = X.nsmallest(40, "x")
    assert draw(X, Y, onto=top)["y"].median() > Y["y"].quantile(0.999)


def test_related_targets_stay_related_and_unrelated_ones_unrelated(method, rng):
    X, Y = uniform(rng, 2000), uniform(rng, 2000, "abc")
    Y["b"] += Y["a"] - 0.5
    drawn = draw(X, Y, onto=uniform(rng, 4000), method=method, n_estimators=4).corr()
    assert drawn.loc["a", "b"] == pytest.approx(Y.corr().loc["a", "b"], abs=0.06)
    assert drawn.loc["c", ["a", "b"]].abs().max() < 0.08


def test_one_curved_predictor_is_found_among_many(rng):
    X = uniform(rng, 5000, range(60))
    Y = pd.DataFrame({"y": np.abs(X[41] - 0.5) + rng.normal(0, 0.02, 5000)})
    assert draw(X, Y)["y"].corr(Y["y"]) > 0.85


def test_a_few_exact_values_stay_exact(method, rng):
    X = uniform(rng, 1000)
    Y = pd.DataFrame({"y": rng.choice([0, 250, 300, 600.5], 1000)})
    assert set(draw(X, Y, method=method)["y"]) == set(Y["y"])


def test_a_nearly_constant_target_keeps_its_exceptions(rng):
    X, Y = uniform(rng, 20_000), pd.DataFrame({"y": np.arange(20_000) < 20})
    assert 12 <= draw(X, Y)["y"].sum() <= 28


def test_a_family_keeps_its_identities_and_no_row_copies_one_donor(rng):
    X, Y = uniform(rng, 3000), uniform(rng, 3000, "abd")
    Y["c"] = Y["a"] - Y["b"]
    drawn = draw(X, Y, families=[["a", "b", "c"]])
    assert (drawn["c"] == drawn["a"] - drawn["b"]).all()
    assert len(drawn.merge(Y)) < 0.05 * len(Y)


@pytest.mark.parametrize("whole_first", [True, False])
def test_a_part_stays_within_its_whole_and_keeps_its_total(whole_first, rng):
    X = uniform(rng, 6000)
    whole = rng.lognormal(X["x"], 1) * (rng.random(6000) < 0.5)
    Y = pd.DataFrame({"whole": whole, "part": whole * rng.uniform(0.7, 1.2, 6000).clip(max=1)})
    drawn = draw(X, Y if whole_first else Y.iloc[:, ::-1])
    assert (drawn["part"] <= drawn["whole"]).all()
    shares = [table["part"].sum() / table["whole"].sum() for table in (drawn, Y)]
    assert shares[0] == pytest.approx(shares[1], abs=0.01)


def test_a_bound_does_not_tie_unrelated_columns(rng):
    X, Y = 1 + 9 * uniform(rng, 4000), uniform(rng, 4000, "y")
    assert abs(draw(X, Y, min_samples_leaf=2000)["y"].corr(X["x"])) < 0.05


@pytest.mark.parametrize("families", [None, [list("abcdef")]])
def test_a_target_is_zero_where_its_prerequisite_is(families, rng):
    X = uniform(rng, 4000, range(20)) * (rng.random((4000, 20)) < 0.3)
    Y = uniform(rng, 4000, "abcdef")
    Y[["a", "b"]] *= (X[[0, 1]] != 0).to_numpy()
    drawn = draw(X, Y, families=families)[["a", "b"]].to_numpy()
    assert not drawn[X[[0, 1]] == 0].any()
    assert (drawn[X[[0, 1]] != 0] != 0).mean() > 0.95


def test_totals_are_steady_and_every_row_has_the_same_odds(rng):
    X, Y = pd.DataFrame({"x": np.zeros(200)}), uniform(rng, 200, "y")
    imputer = Imputer(random_state=0, n_jobs=1).fit(X, Y)
    draws = np.array([table["y"] for table in imputer.sample_many(X, 150)])
    if_independent = Y["y"].std() / 200**0.5
    assert draws.mean(axis=1).std() < 0.3 * if_independent
    assert np.abs(draws.mean(axis=0) - Y["y"].mean()).max() < 0.1


def test_a_pickle_grows_only_in_proportion_to_the_targets(rng):
    X = uniform(rng, 2000)
    few, many = (Imputer().fit(X, uniform(rng, 2000, range(count))) for count in (10, 40))
    assert len(pickle.dumps(many)) < 4.5 * len(pickle.dumps(few))


def test_memory_grows_with_the_targets_only_as_the_tables_do(rng):
    def peak(targets):
        X, Y = uniform(rng, 50_000), uniform(rng, 50_000, range(targets))
        tracemalloc.start()
        draw(X, Y, n_jobs=1)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    donated_and_drawn = 2 * 50_000 * 8
    assert (peak(24) - peak(12)) / 12 < 2 * donated_and_drawn
