"""`clone_predictions`: copy the survey's households and draw tax detail onto their filers."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from taxfuse.arrays import Floats, Ints
from taxfuse.catalogue import Catalogue
from taxfuse.frames.donor import TOP_SHARE, return_size, reweighted
from taxfuse.frames.predictors import shared_predictors
from taxfuse.frames.rank import spread_share
from taxfuse.pool.chain import Chain
from taxfuse.pool.copies import class_chances, pooled_units
from taxfuse.seeds import generator
from taxfuse.settings import Settings
from taxfuse.stages import RANK, Draws, Frame


def clone_predictions(recipient_frame: Frame, donor_frame: Frame, settings: Settings) -> Draws:
    catalogue, rng = settings.catalogue(), generator(settings.seed, "draw")
    predictors = shared_predictors(recipient_frame, donor_frame)
    imputed = [name for name in catalogue.imputed if name in donor_frame.source.items]
    measured = [name for name in imputed if name in recipient_frame.source.items]

    source = recipient_frame.units
    donors = _positioned(_fitted_donors(donor_frame.units), measured, rng)
    filers = _positioned(source[source["is_filer"]], measured, rng)
    chances = class_chances(donors, filers, predictors, settings.balance_draws)
    units = _copied(source, chances, donors, catalogue, rng)
    rows = units.pop("row").to_numpy()
    amounts = _survey_amounts(source, rows, catalogue)

    refused, repaired = 0, Counter[str]()
    for channel, size_class, members in _groups_of_filers(units):
        # Measured amounts are predictors only on the channel that does not impute them.
        given = measured if channel == "survey" else []
        features = [*predictors, *map(_position_of, given)]
        recipients = filers.loc[rows[members], [*features, *given, "filing_status"]]
        weights = units["design_weight" if channel == "survey" else "source_weight"]
        chain = Chain(
            donors=donors[donors["size_class"] == size_class],
            recipients=recipients.set_axis(members).assign(weight=weights),
            features=features,
            items=[name for name in imputed if name not in given],
            settings=settings,
            # The tail's classes are too small for a classifier and two forests an item.
            gated=settings.method == "gated_qrf" and size_class == 0,
            balanced=settings.balance_draws and recipient_frame.source.covers_nation,
            rng=rng,
        )
        for name, drawn in chain.draw().items():
            amounts[str(name)][members] = drawn
        refused, repaired = refused + chain.refused, repaired + chain.repaired

    notes = recipient_frame.notes | {
        "predictors": predictors,
        "method": settings.method,
        "tail_copies": int((units["size_class"] > 0).sum()),
        "candidates_refused_for_a_rule": refused,
        "amounts_repaired_after_drawing": dict(repaired),
    }
    return Draws(pd.concat([units, pd.DataFrame(amounts, copy=False)], axis=1), notes)


def _fitted_donors(units: pd.DataFrame) -> pd.DataFrame:
    """The donors that are not held out, carrying the weight of those that are."""
    kept = ~units["held_out"]
    return reweighted(units, units["weight"].where(kept, 0))[kept]


def _positioned(units: pd.DataFrame, measured: list[str], rng: np.random.Generator) -> pd.DataFrame:
    """Each filer's place among its own source's filers, which is comparable across sources.

    Ties are spread out. The top is one tie, since size classes take over from the rank there.
    """
    weights = units["weight"].to_numpy()
    positions = {
        _position_of(name): spread_share(units[name].to_numpy(), weights, rng).astype(np.float32)
        for name in measured
    }
    positions[RANK] = np.maximum(spread_share(-units[RANK].to_numpy(), weights, rng), TOP_SHARE)
    return units.assign(**positions)


def _position_of(item: str) -> str:
    return f"position in {item}"


def _copied(
    source: pd.DataFrame,
    chances: pd.DataFrame,
    donors: pd.DataFrame,
    catalogue: Catalogue,
    rng: np.random.Generator,
) -> pd.DataFrame:
    classes = donors["size_class"]
    # The root mean square, so that a class with an outlier gets more and lighter copies.
    squares = np.bincount(classes, donors["weight"] * return_size(donors, catalogue) ** 2)
    sizes = np.sqrt(squares / np.bincount(classes, donors["weight"]))
    in_top = (source[RANK] < TOP_SHARE).to_numpy()
    units = pooled_units(
        source, chances.reindex(source.index, fill_value=0).to_numpy(), sizes, in_top, rng
    )

    carried = {
        "source_tax_unit_id": source["tax_unit_id"],
        "source_household_id": source["household_id"],
        "state_fips": source.get("state_fips", 0),
        **{name: source[name] for name in ("filing_status", "is_filer", "is_claimed")},
    }
    return units.join(pd.DataFrame(carried), on="row")


def _survey_amounts(source: pd.DataFrame, rows: Ints, catalogue: Catalogue) -> dict[str, Floats]:
    """Every copy starts from its source's amounts. What the survey never asks starts at zero."""
    return {
        name: source[name].to_numpy(float)[rows] if name in source else np.zeros(len(rows))
        for name in catalogue.names
    }


def _groups_of_filers(units: pd.DataFrame) -> Iterator[tuple[str, int, Ints]]:
    groups = units.loc[units["is_filer"], ["channel", "size_class"]]
    for _, group in groups.groupby(["channel", "size_class"], observed=True):
        yield group["channel"].iloc[0], group["size_class"].iloc[0], group.index.to_numpy()
