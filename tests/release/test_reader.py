import json
import subprocess
import sys

import fsspec
import pytest

from taxfuse import open_release
from taxfuse.errors import InputError
from taxfuse.release import find_release
from tests.release.stages import UNITS


def edit_manifest(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def test_an_output_folder_opens_its_latest_release(folder):
    (folder.parent / "latest.json").write_text('{"path": "release"}', encoding="utf-8-sig")
    assert len(open_release(folder.parent).tax_unit) == UNITS


def test_a_url_opens(published):
    memory = fsspec.filesystem("memory")
    memory.put(str(published), "/test_reader", recursive=True)
    release = open_release("memory://test_reader")
    assert list(release.table("person", ["age"])) == ["age"]
    memory.rm("/test_reader", recursive=True)


@pytest.mark.parametrize("name", ["person.parquet", "policyengine.h5", "report.html"])
def test_one_changed_bit_is_named(folder, name):
    content = bytearray((folder / name).read_bytes())
    content[len(content) // 2] ^= 1
    (folder / name).write_bytes(content)
    with pytest.raises(InputError, match=f"damaged: {name}"):
        open_release(folder)
    with pytest.raises(InputError, match=f"damaged: {name}"):
        find_release(folder).read(name)


@pytest.mark.parametrize("name", ["taxcalc.csv.gz", "manifest.json"])
def test_a_missing_file_is_named(folder, name):
    (folder / name).unlink()
    with pytest.raises(InputError, match=f"complete.*{name}"):
        open_release(folder)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda m: (m.clear(), m.update(format_version=99)), "version 99, newer"),
        (lambda m: m.pop("totals"), "damaged: totals"),
        (lambda m: m["outputs"].pop("person.parquet"), "no hash for person.parquet"),
    ],
)
def test_a_manifest_that_cannot_be_trusted_is_refused(folder, change, cause):
    edit_manifest(folder, change)
    with pytest.raises(InputError, match=cause):
        open_release(folder)


@pytest.mark.parametrize("name", ["manifest.json", "latest.json"])
@pytest.mark.parametrize("content", [b"", b'{"path": ', b"[]", b"\xff\xfe"])
def test_broken_json_is_named(folder, name, content):
    (folder / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name} is damaged"):
        open_release(folder)


def test_places_that_hold_no_release(folder):
    (folder.parent / "latest.json").write_text('{"path": "pruned"}')
    for location, cause in [
        (folder.parent, "no release at .*pruned"),
        (folder / "person.parquet", "not a folder"),
        ("nonesuch://bucket", "nonesuch"),
    ]:
        with pytest.raises(InputError, match=cause):
            open_release(location)


def test_opening_a_release_loads_no_heavy_library(published):
    script = "import sys, taxfuse; taxfuse.open_release(sys.argv[1]).person; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, published], text=True).split()
    assert not {"dagster", "matplotlib", "sklearn", "taxcalc"} & set(loaded)
