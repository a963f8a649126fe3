"""Writing a release's tables, and reading them back."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from taxfuse.stages import Calibration


def write_table(table: pd.DataFrame, calibration: Calibration, path: Path) -> None:
    """Write one of the pool's tables with its final weights."""
    weighted = table.assign(weight=calibration.weight_of(table))
    # Page boundaries follow chunks, so the bytes would depend on how a text column was built.
    columns = pa.Table.from_pandas(weighted, preserve_index=False, nthreads=1).combine_chunks()
    labels = list(weighted.select_dtypes("category"))
    pq.write_table(
        columns, path, compression="zstd", use_dictionary=labels, write_statistics=labels
    )


def read_table(path: Path) -> pd.DataFrame:
    """Read a column at a time, so that the table is never in memory twice."""
    with pq.ParquetFile(path) as file:
        columns = {
            name: file.read([name], use_threads=False).to_pandas()[name].copy()
            for name in file.schema_arrow.names
        }
    return pd.DataFrame(columns, copy=False)
