import shutil

import numpy as np
import pandas as pd
import pytest

from taxfuse.exports import POLICYENGINE_FILE, TAXCALC_FILE
from taxfuse.gates.exports import export_parity
from taxfuse.settings import Settings
from tests.exports.families import stage, tables
from tests.exports.known import UNITS

pytestmark = pytest.mark.filterwarnings("ignore:serializing objects with pickle")


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    return stage(tmp_path_factory.mktemp("sound"), *tables(UNITS))


@pytest.fixture
def folder(sound, tmp_path):
    return shutil.copytree(sound, tmp_path / "release")


def failures(folder):
    return export_parity(folder, Settings()).failures


def changed(column, change):
    return lambda table: table.assign(**{column: change(table[column])})


def test_sound_files_pass(sound):
    assert not failures(sound)


@pytest.mark.parametrize(
    ("column", "fault"),
    [
        ("p23250", changed("p23250", lambda gains: gains.clip(lower=0))),
        ("e02000", lambda table: table.assign(e02000=table["e26270"])),
        ("e00200s", lambda table: table.assign(e00200p=table["e00200"], e00200s=0)),
        ("e00200p + e00200s", changed("e00200p", lambda wages: wages - 1)),
        ("e00300", lambda table: table.rename(columns={"e00300": "E00300"})),
        ("e19800", changed("e19800", lambda gifts: gifts.mask(gifts.index == 3))),
        ("e00200", changed("s006", lambda weights: weights * 100)),
        ("e00200", changed("s006", lambda weights: weights.to_numpy()[::-1])),
        ("MARS", changed("MARS", lambda status: status.replace(4, 1))),
        ("XTOT", lambda table: table.iloc[:-1]),
    ],
)
def test_a_fault_in_the_csv_fails(folder, column, fault):
    table = pd.read_csv(folder / TAXCALC_FILE)
    fault(table).to_csv(folder / TAXCALC_FILE, index=False)
    assert f"{TAXCALC_FILE} {column}" in failures(folder)


@pytest.mark.parametrize(
    ("key", "column", "fault"),
    [
        ("person", "s_corp_income", changed("s_corp_income", abs)),
        ("person", "estate_income", lambda table: table.drop(columns="estate_income")),
        ("person", "is_tax_unit_spouse", changed("is_tax_unit_spouse", np.logical_not)),
        ("person", "other_net_gain", changed("person_tax_unit_id", lambda ids: 14 - ids)),
        ("tax_unit", "other_net_gain", changed("other_net_gain", np.zeros_like)),
        ("household", "age", changed("household_weight", lambda weights: weights * 1.001)),
    ],
)
def test_a_fault_in_the_store_fails(folder, key, column, fault):
    with pd.HDFStore(folder / POLICYENGINE_FILE) as store:
        store.put(key, fault(store[key]), format="table", track_times=False)
    assert f"{POLICYENGINE_FILE} {column}" in failures(folder)


@pytest.mark.parametrize("name", [TAXCALC_FILE, POLICYENGINE_FILE])
def test_a_file_cut_short_or_missing_fails(folder, name):
    content = (folder / name).read_bytes()
    (folder / name).write_bytes(content[: len(content) // 2])
    assert list(failures(folder)) == [name]
    (folder / name).unlink()
    assert list(failures(folder)) == [name]
