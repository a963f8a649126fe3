"""The header of a delimited file: the early line that holds most of the names asked for."""

import csv
from collections.abc import Collection
from dataclasses import dataclass

from taxfuse.errors import InputError
from taxfuse.tables.files import TableFile

SEPARATORS = ",;\t| "
OPENING_BYTES = 100_000
LINES_SEARCHED = 30


@dataclass(frozen=True)
class Header:
    names: list[str]
    """One for each cell of a row, as `plain_name` gives it."""
    separator: str
    row: int
    end: int
    """The offset of the first byte after it."""
    bytes_per_row: float


def plain_name(name: str) -> str:
    return name.strip().casefold()


def find_header(file: TableFile, wanted: Collection[str]) -> Header:
    with file.open() as stream:
        opening = stream.read(OPENING_BYTES)
    if not opening.strip():
        raise InputError(f"{file} is empty.")
    if b"\0" in opening:
        raise InputError(f"{file} is not UTF-8 text. Save it as CSV UTF-8, or as Parquet.")
    lines = opening.splitlines(keepends=True)
    sought = set(map(plain_name, wanted))
    at, separator = max(
        ((at, separator) for separator in SEPARATORS for at in range(len(lines[:LINES_SEARCHED]))),
        key=lambda guess: len(sought.intersection(_cells(lines[guess[0]], guess[1]))),
    )
    whole_lines = lines if len(opening) < OPENING_BYTES else lines[:-1]
    below = [_cells(line, separator) for line in whole_lines[at + 1 :][:LINES_SEARCHED]]
    return Header(
        names=_with_unnamed_column(_cells(lines[at], separator), list(filter(any, below))),
        separator=separator,
        row=at + 1,
        end=sum(map(len, lines[: at + 1])),
        bytes_per_row=len(opening) / len(lines),
    )


def _cells(line: bytes, separator: str) -> list[str]:
    text = line.decode("utf-8-sig", errors="replace").rstrip("\r\n")
    cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    return list(map(plain_name, cells))


def _with_unnamed_column(names: list[str], rows: list[list[str]]) -> list[str]:
    """R gives its row names no heading, and some programs end each row with a separator."""
    if not rows or any(len(row) != len(names) + 1 for row in rows):
        return names
    return ["", *names] if any(row[-1] for row in rows) else [*names, ""]
