"""Chosen columns of a delimited file, without the cost of converting the others."""

from collections.abc import Callable, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from taxfuse.arrays import Ints
from taxfuse.errors import InputError, name_some
from taxfuse.tables import files
from taxfuse.tables.files import TableFile
from taxfuse.tables.header import Header
from taxfuse.tables.numbers import BLANKS

BLOCK_BYTES = 1 << 22
COUNTED_BYTES = 1 << 18
RAGGED_ROWS_SOUGHT = 1_000


def read_delimited(
    file: TableFile, header: Header, types: Mapping[int, pa.DataType]
) -> tuple[pa.Table, Ints]:
    """The columns at the given positions, and each row's number as a spreadsheet would show it.

    Numbers come back as text unless every one of them is written plainly.
    """
    if file.is_gzip or file.size() / header.bytes_per_row > files.MAX_ROWS / 2:
        _measure(file)
    last = len(header.names) - 1
    table, rows = _read(file, header, {**types, last: types.get(last, pa.binary())})
    _refuse_unclosed_quotes(file, header, table[str(last)], rows)
    return table.select([str(position) for position in types]), rows


def _read(
    file: TableFile, header: Header, types: Mapping[int, pa.DataType]
) -> tuple[pa.Table, Ints]:
    # Beside semicolons a point may group thousands, which only the text can show.
    if header.separator != ";":
        try:
            table = _parse(file, header, types)
            return table, header.row + 1 + np.arange(len(table))
        except pa.ArrowInvalid:
            pass
    as_text = {at: pa.string() if kind == pa.float64() else kind for at, kind in types.items()}
    return _read_as_text(file, header, as_text)


def _refuse_unclosed_quotes(
    file: TableFile, header: Header, last_column: pa.ChunkedArray, rows: Ints
) -> None:
    """In the last column, an unclosed quote swallows the rows below and leaves none ragged."""
    if last_column.type == pa.float64():
        return
    spans_lines = pc.match_substring(last_column, "\n").to_numpy()
    separators = pc.count_substring(last_column, header.separator).to_numpy()
    if len(unclosed := rows[spans_lines & (separators >= len(header.names) - 1)]):
        raise InputError(f"{file}: rows {name_some(unclosed)} open a quote and do not close it.")


def _measure(file: TableFile) -> None:
    """Counting is many times faster than parsing, so a file past the limits is refused early."""
    size, lines = 0, 0
    with file.open() as stream:
        while block := stream.read(COUNTED_BYTES):
            size += len(block)
            lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            file.check_limits(rows=lines - 1, unpacked_bytes=size)


def _read_as_text(
    file: TableFile, header: Header, types: Mapping[int, pa.DataType]
) -> tuple[pa.Table, Ints]:
    blank: list[int] = []
    ragged: list[int] = []

    def set_aside(row: csv.InvalidRow) -> str:
        has_cells = row.text.strip(f' \t"\x1a{header.separator}')
        (ragged if has_cells else blank).append(header.row + row.number)
        return "skip" if len(ragged) < RAGGED_ROWS_SOUGHT else "error"

    try:
        table = _parse(file, header, types, set_aside)
    except pa.ArrowInvalid:
        table = None
    if ragged:
        raise InputError(
            f"{file}: rows {name_some(ragged)} do not have the header's {len(header.names)} cells."
            " The file may be truncated, or have notes below the table."
        )
    if table is None:
        raise InputError(f"{file} has no rows below its header, or they are not UTF-8 text.")
    rows = header.row + 1 + np.arange(len(table) + len(blank))
    return table, np.setdiff1d(rows, blank, assume_unique=True)


def _parse(
    file: TableFile,
    header: Header,
    types: Mapping[int, pa.DataType],
    on_ragged_row: Callable[[csv.InvalidRow], str] | None = None,
) -> pa.Table:
    by_name = {str(position): kind for position, kind in types.items()}
    with file.open_for_arrow() as stream:
        stream.read(header.end)
        return csv.read_csv(
            stream,
            csv.ReadOptions(
                column_names=[str(position) for position in range(len(header.names))],
                block_size=BLOCK_BYTES,
                use_threads=on_ragged_row is None,  # Threads do not know a row's number.
            ),
            csv.ParseOptions(
                delimiter=header.separator,
                ignore_empty_lines=False,
                newlines_in_values=on_ragged_row is not None,
                invalid_row_handler=on_ragged_row,
            ),
            csv.ConvertOptions(
                include_columns=list(by_name), column_types=by_name, null_values=BLANKS
            ),
        )
