"""A share of a survey's households, for trials."""

from dataclasses import replace

import numpy as np

from taxfuse.errors import InputError
from taxfuse.stages import Population


def sample_households(population: Population, share: float, seed: int) -> Population:
    """Keep whole households at random, and scale their weights up to the same number of them."""
    if share == 1:
        return population
    units, persons, source = population.units, population.persons, population.source
    households = units.drop_duplicates("household_id")
    size = round(share * len(households))
    if size == 0:
        raise InputError(f"A sample of {share:g} keeps none of the {len(households):,} households.")
    kept = households.iloc[np.random.default_rng(seed).choice(len(households), size, replace=False)]
    factor = float(households["weight"].sum() / kept["weight"].sum())

    units = units[units["household_id"].isin(kept["household_id"])].reset_index(drop=True)
    persons = persons[persons["tax_unit_id"].isin(units["tax_unit_id"])].reset_index(drop=True)
    sample = {"share": share, "households": size, "weight_factor": factor}
    return Population(
        units.assign(weight=units["weight"] * factor),
        persons,
        replace(
            source,
            scope="sample" if source.scope == "national" else source.scope,
            notes={**source.notes, "sample": sample},
        ),
    )
