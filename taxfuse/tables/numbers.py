"""Numbers as spreadsheets write them: grouped, with a currency sign, or with a decimal comma."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taxfuse.arrays import Flags, Floats

BLANKS = ["", ".", "NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null", "None", "<NA>"]
NOT_A_NUMBER = np.inf
"""Marks a cell that holds something else. A blank is NaN."""


def as_numbers(column: pa.ChunkedArray, decimal: str = ".") -> Floats:
    if not is_text(column):
        return _floats(column) if _is_numeric(column) else np.full(len(column), NOT_A_NUMBER)
    try:
        return _floats(column.cast(pa.int64()))
    except pa.ArrowInvalid:
        return _parse(column, decimal)


def under_either_decimal_mark(
    columns: Mapping[str, pa.ChunkedArray],
) -> tuple[dict[str, Floats], dict[str, Flags]]:
    """The reading that fits more cells, and the cells on which an equally good one differs."""
    point, comma = (
        {name: as_numbers(column, mark) for name, column in columns.items()} for mark in ".,"
    )
    point_misfits, comma_misfits = (
        sum(np.isinf(values).sum() for values in reading.values()) for reading in (point, comma)
    )
    if point_misfits or comma_misfits:
        return (comma if comma_misfits < point_misfits else point), {}
    return point, {name: np.abs(point[name] - comma[name]) > 0 for name in columns}


def is_text(column: pa.ChunkedArray) -> bool:
    return column.type in (pa.string(), pa.large_string())


def _is_numeric(column: pa.ChunkedArray) -> bool:
    kinds = pa.types
    tests = (kinds.is_integer, kinds.is_floating, kinds.is_decimal, kinds.is_boolean, kinds.is_null)
    return any(test(column.type) for test in tests)


def _floats(column: pa.ChunkedArray) -> Floats:
    # A copy, because Arrow's buffers are read-only and its allocator keeps what is freed.
    return np.array(column.cast(pa.float64(), safe=False).to_numpy())


def _parse(column: pa.ChunkedArray, decimal: str) -> Floats:
    # Most cells repeat, so each distinct text is parsed once.
    encoded = column.fill_null("").combine_chunks().dictionary_encode()
    text = pc.utf8_trim(encoded.dictionary, ' \t"\u00a0')
    blank = pc.is_in(text, pa.array(BLANKS))
    for pattern, plain in ((r"\$ *", ""), ("^\u2212", "-"), (r"^\((.+)\)$", r"-\1")):
        text = pc.replace_substring_regex(text, pattern, plain)
    group = "[, \u00a0\u202f]" if decimal == "." else "[. \u00a0\u202f]"
    whole = rf"(\d+|[1-9]\d{{0,2}}({group}\d{{3}})+)"
    number = rf"^[-+]?({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+)?$"
    digits = pc.replace_substring(pc.replace_substring_regex(text, group, ""), decimal, ".")
    otherwise = pc.if_else(blank, "nan", str(NOT_A_NUMBER))
    values = _floats(
        pa.chunked_array([pc.if_else(pc.match_substring_regex(text, number), digits, otherwise)])
    )
    return np.asarray(values[encoded.indices.to_numpy()])
