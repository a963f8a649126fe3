"""What every asset has in common."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import dagster as dg

from taxfuse.settings import Settings

RunSettings = dg.ResourceParam[Settings]


def stage(group: str) -> Callable[[Callable[..., Any]], dg.AssetsDefinition]:
    """Declare an asset that is stored as Parquet."""
    declare = dg.asset(group_name=group, kinds={"parquet"})
    return lambda compute: declare(discreet()(compute))


@contextmanager
def discreet() -> Iterator[None]:
    """Honour `raise ... from None`: Dagster would log the hidden error, which may quote a cell."""
    try:
        yield
    except Exception as error:
        link: BaseException | None = error
        while link is not None:
            if link.__suppress_context__:
                link.__context__ = None
            link = link.__cause__ or link.__context__
        raise
