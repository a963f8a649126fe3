"""A stage on disk: one Parquet file for each of its tables, and its other fields as JSON."""

import json
import pkgutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, get_type_hints

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter

FIELDS = "fields.json"


def tables_of(stage: Any) -> dict[str, pd.DataFrame]:
    return {name: value for name, value in vars(stage).items() if isinstance(value, pd.DataFrame)}


def lend(stage: Any) -> Any:
    """The stage with tables that share its memory, but that can be changed without changing it."""
    return replace(
        stage, **{name: table.copy(deep=False) for name, table in tables_of(stage).items()}
    )


def write_stage(stage: Any, folder: Path) -> None:
    kind, tables = type(stage), tables_of(stage)
    with ThreadPoolExecutor() as threads:
        list(threads.map(_write, tables.values(), (folder / f"{name}.parquet" for name in tables)))
    values = {
        name: TypeAdapter(hint).dump_python(getattr(stage, name))
        for name, hint in get_type_hints(kind).items()
        if name not in tables
    }
    described = {"type": f"{kind.__module__}:{kind.__name__}", "values": values}
    (folder / FIELDS).write_text(json.dumps(described, indent=1), encoding="utf-8")


def read_stage(folder: Path) -> Any:
    described = json.loads((folder / FIELDS).read_bytes())
    kind = pkgutil.resolve_name(described["type"])
    fields = {
        name: pd.read_parquet(folder / f"{name}.parquet")
        if hint is pd.DataFrame
        else TypeAdapter(hint).validate_python(described["values"][name])
        for name, hint in get_type_hints(kind).items()
    }
    # Arrow keeps what it freed for itself, where NumPy cannot use it.
    pa.default_memory_pool().release_unused()
    return kind(**fields)


def _write(table: pd.DataFrame, path: Path) -> None:
    # Dictionaries cost more time than they save, but a category keeps its codes only in one.
    categories = [name for name, dtype in table.dtypes.items() if dtype == "category"]
    arrow = pa.Table.from_pandas(table)
    pq.write_table(arrow, path, use_dictionary=categories, write_statistics=False)
