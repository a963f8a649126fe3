"""Tax-Calculator's results on a release, beside SOI and Tax-Calculator's own CPS file.

python -m benchmarks.tax_models RELEASE [--policyengine HOUSEHOLDS]
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import taxcalc

from taxfuse import soi
from taxfuse.catalogue import CATALOGUE
from taxfuse.exports import POLICYENGINE_FILE, TAXCALC_FILE, write_policyengine, write_taxcalc
from taxfuse.release import open_release
from taxfuse.score.engine import Law, calculate
from taxfuse.score.reform import examples, read_reform

SERIES = {"agi": "c00100", "income_tax_before_credits": "c05800", "qbi_deduction": "qbided"}
VARIABLES = ["s006", "iitax", *SERIES.values()]


def on_release(release, laws):
    pieces = calculate(release.read(TAXCALC_FILE), laws, VARIABLES)
    return [pd.concat(results, ignore_index=True) for results in zip(*pieces, strict=True)]


def on_stock_cps(year, reform=None):
    policy = taxcalc.Policy()
    policy.implement_reform(read_reform(reform) if reform else {})
    calculator = taxcalc.Calculator(policy=policy, records=taxcalc.Records.cps_constructor())
    calculator.advance_to_year(year)
    calculator.calc_all()
    return calculator.dataframe(VARIABLES)


def billions(results, variable):
    return (results[variable] * results["s006"]).sum() / 1e9


def totals(files, year):
    table = pd.DataFrame(
        {
            name: {series: billions(results, variable) for series, variable in SERIES.items()}
            for name, results in files.items()
        }
    )
    return beside_soi(table, [soi.total(year, series) / 1e9 for series in SERIES])


def tax_by_band(files, year):
    bands = soi.by_band(year, "income_tax_before_credits")
    table = pd.DataFrame(index=bands["agi_low"].map("AGI from {:,.0f}".format).to_numpy())
    for name, results in files.items():
        band = np.digitize(results["c00100"], bands["agi_low"]) - 1
        table[name] = np.bincount(band, results["c05800"] * results["s006"], len(bands)) / 1e9
    return beside_soi(table, bands["amount"].to_numpy() / 1e9)


def beside_soi(table, published):
    errors = 100 * (table.div(published, axis=0) - 1)
    return table.assign(SOI=published).join(errors.add_suffix(" error %"))


def reform_scores(releases, stock, year):
    current, *reformed = releases
    scores = {
        name: {
            "release": billions(results, "iitax") - billions(current, "iitax"),
            "stock CPS": billions(on_stock_cps(year, name), "iitax") - billions(stock, "iitax"),
        }
        for name, results in zip(examples(), reformed, strict=True)
    }
    return pd.DataFrame(scores).T


def writing_speed(release, folder):
    """CPU seconds, beside pandas' plain writers on the same tables."""
    household, tax_unit, person = release.household, release.tax_unit, release.person
    given = CATALOGUE, release.manifest.year
    writers = {
        TAXCALC_FILE: lambda path: write_taxcalc(tax_unit, person, path, *given),
        "pandas' to_csv of tax_unit alone.csv.gz": lambda path: tax_unit.to_csv(
            path, compression={"method": "gzip", "compresslevel": 1}
        ),
        POLICYENGINE_FILE: lambda path: write_policyengine(
            household, tax_unit, person, path, *given
        ),
    }
    seconds = {}
    for name, write in writers.items():
        start = time.process_time()
        write(folder / name)
        seconds[name] = time.process_time() - start
    return pd.Series(seconds)


def on_policyengine(release, households, folder, results):
    """The same random households in both engines, scaled to the whole file."""
    from policyengine_us import Microsimulation

    year, ids = release.manifest.year, release.household["household_id"]
    chosen = ids.sample(min(households, len(ids)), random_state=0)
    household, units, person = (
        table[table["household_id"].isin(chosen)]
        for table in (release.household, release.tax_unit, release.person)
    )
    write_policyengine(household, units, person, folder / POLICYENGINE_FILE, CATALOGUE, year)
    simulation = Microsimulation(dataset=str(folder / POLICYENGINE_FILE))
    variables = {
        "adjusted_gross_income": "c00100",
        "income_tax_before_credits": "c05800",
        "qualified_business_income_deduction": "qbided",
        "income_tax": "iitax",
    }
    sums = {
        theirs: {
            "policyengine-us": simulation.calculate(theirs, year).sum() / 1e9,
            "Tax-Calculator": billions(results.loc[units.index], variable),
        }
        for theirs, variable in variables.items()
    }
    statuses = [status.lower() for status in simulation.calculate("filing_status", year)]
    same = np.average(units["filing_status"].astype(str) == statuses, weights=units["weight"])
    print(f"\nUnits to which policyengine-us gives the release's filing status: {same:.1%}")
    return pd.DataFrame(sums).T * len(ids) / len(chosen)


def show(title, table):
    print(f"\n{title}\n{table.round(1).to_string()}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release")
    parser.add_argument("--policyengine", type=int, metavar="HOUSEHOLDS")
    arguments = parser.parse_args()
    release = open_release(arguments.release)
    year = release.manifest.year
    if release.manifest.synthetic:
        print("The donor is synthetic and shares SOI as a source: agreement is not validation.")

    laws = [Law(year), *(Law(year, read_reform(name), name) for name in examples())]
    results = on_release(release, laws)
    files = {"release": results[0], "stock CPS": on_stock_cps(year)}
    show(f"Totals for {year}, $B", totals(files, year))
    own = billions(release.tax_unit.rename(columns={"weight": "s006"}), "agi")
    gap = billions(results[0], "c00100") / own - 1
    print(f"The release's own AGI is ${own:,.1f}B; Tax-Calculator's differs by {gap:+.2%}.")
    show("Income tax before credits, $B", tax_by_band(files, year))
    show("Static change in income tax, $B", reform_scores(results, files["stock CPS"], year))
    with tempfile.TemporaryDirectory() as scratch:
        show("CPU seconds to write", writing_speed(release, Path(scratch)))
        if households := arguments.policyengine:
            table = on_policyengine(release, households, Path(scratch), results[0])
            show(f"A sample of {households:,} households, $B", table)


if __name__ == "__main__":
    main()
