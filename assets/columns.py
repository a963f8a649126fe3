"""A table's schema and column lineage, from the catalogue."""

from collections.abc import Mapping, Sequence
from typing import Any

import dagster as dg
import pandas as pd

from taxfuse.catalogue import Catalogue
from taxfuse.release.dictionary import STRUCTURE

Lineage = Mapping[str, Sequence[tuple[str, str]]]
"""For each column, the assets and columns that it is made from."""


def described(table: pd.DataFrame, catalogue: Catalogue, lineage: Lineage) -> dict[str, Any]:
    """What Dagster shows of an asset's main table. It holds no cell's value."""
    meanings = STRUCTURE | {item.name: item.meaning for item in catalogue}
    columns = [
        dg.TableColumn(str(name), str(dtype), meanings.get(str(name)))
        for name, dtype in table.dtypes.items()
    ]
    dependencies = {
        name: [dg.TableColumnDep(dg.AssetKey(asset), column) for asset, column in sources]
        for name, sources in lineage.items()
        if name in table and sources
    }
    shown = {"dagster/row_count": len(table), "dagster/column_schema": dg.TableSchema(columns)}
    if not dependencies:
        return shown
    # The open-source UI keeps column lineage but does not draw it, so it is also spelled out.
    spelled = {name: ", ".join(map(".".join, lineage[name])) for name in dependencies}
    return shown | {
        "dagster/column_lineage": dg.TableColumnLineage(dependencies),
        "columns made from": spelled,
    }


def copied(asset: str, columns: Sequence[str]) -> dict[str, list[tuple[str, str]]]:
    return {name: [(asset, name)] for name in columns}


def agi_from(asset: str, items: Sequence[str], catalogue: Catalogue) -> list[tuple[str, str]]:
    return [(asset, item.name) for item in catalogue.among(items) if item.in_agi]
