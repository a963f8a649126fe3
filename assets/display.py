"""Tables and charts of aggregates, as the UI shows them."""

import base64
from collections.abc import Callable
from typing import Any

import dagster as dg
import pandas as pd

from taxfuse.report import canvas


def table(rows: pd.DataFrame) -> dg.TableMetadataValue:
    """Cells stay text or numbers, whatever a user's item or target is called."""
    cells = rows.astype(object).where(rows.notna(), None).map(_cell).astype(object)
    records = [
        dg.TableRecord({str(name): value for name, value in row.items()})
        for row in cells.to_dict("records")
    ]
    return dg.MetadataValue.table(records, dg.TableSchema([*map(dg.TableColumn, rows.columns)]))


def plot(draw: Callable[[pd.DataFrame], list[canvas.Chart]], rows: pd.DataFrame) -> Any:
    """One of the report's charts, with its legend."""
    with canvas.style():
        return dg.MetadataValue.md("\n\n".join(map(_chart, draw(rows))) or "Nothing to show.")


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1_000 else f"{value:.4g}"
    return "" if value is None else str(value)


def _chart(chart: canvas.Chart) -> str:
    opening = '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    opening += f' width="{1.5 * canvas.WIDTH}" style="background: white"'
    image = base64.b64encode(str(chart.svg).replace("<svg", opening, 1).encode()).decode()
    legend = " ".join(f"{series.symbol} {series.label}" for series in chart.series)
    return f"**{chart.title}** {legend}\n\n![{chart.title}](data:image/svg+xml;base64,{image})"
