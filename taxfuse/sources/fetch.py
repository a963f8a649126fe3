"""Download the public ASEC and SOI files."""

import logging
import zipfile
from collections.abc import Iterable
from http import HTTPStatus
from pathlib import Path

import pooch
import requests
from filelock import FileLock

from taxfuse.digest import sha256
from taxfuse.errors import InputError
from taxfuse.sources.survey.asec.files import FIRST_SURVEY_YEAR

CENSUS_URL = "https://www2.census.gov/programs-surveys/cps/datasets"
IRS_URL = "https://www.irs.gov/pub/irs-soi"
CHECKSUMS = "SHA256SUMS"
RETRIES = 3
CHUNK_BYTES = 1 << 16
NATIONAL_TABLES = ("in11si.xls", "in12ms.xls", "in14ar.xls", "in21id.xls")
STATE_TABLE = "in55cmcsv.csv"

logger = logging.getLogger(__name__)


class NotPublishedError(InputError):
    """The server has no such file."""


def fetch_asec(survey_years: Iterable[int], folder: Path, base_url: str = CENSUS_URL) -> list[Path]:
    """The Census archive of each survey year, which holds the income of the year before."""
    years = list(survey_years)
    if any(year < FIRST_SURVEY_YEAR for year in years):
        raise InputError(f"The ASEC is published as CSV from {FIRST_SURVEY_YEAR} on.")
    return [
        _fetch(f"{base_url.rstrip('/')}/{year}/march/asecpub{year % 100}csv.zip", folder)
        for year in years
    ]


def fetch_soi(tax_years: Iterable[int], folder: Path, base_url: str = IRS_URL) -> list[Path]:
    """Each year's national tables, and its state table if that is out: it comes later."""
    paths = []
    for year in tax_years:
        prefix = f"{base_url.rstrip('/')}/{year % 100:02}"
        paths += [_fetch(prefix + table, folder) for table in NATIONAL_TABLES]
        try:
            paths.append(_fetch(prefix + STATE_TABLE, folder))
        except NotPublishedError:
            logger.warning("The state table for %s is not published.", year)
    return paths


def _fetch(url: str, folder: Path) -> Path:
    """A file that matches its recorded checksum is kept. Any other copy of it must match too."""
    name = url.rpartition("/")[2]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / f".{CHECKSUMS}.lock"):
            recorded = _read_checksums(folder)
            store = pooch.Pooch(
                folder, "", {name: recorded.get(name)}, {name: url}, retry_if_failed=RETRIES
            )
            path = Path(store.fetch(name, downloader=_download))
            if name not in recorded:
                if not _is_data(path, name):
                    raise ValueError(f"{path} is already there and is damaged. Delete it.")
                _write_checksums(folder, {**recorded, name: sha256(path)})
    except LookupError:
        raise NotPublishedError(f"{url} is not published. Check the year.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{url} could not be fetched into {folder}: {error}") from None
    return path


def _download(url: str, temporary: str, store: pooch.Pooch) -> None:
    """Pooch retries a `ValueError` or a failed request, and renames the file only on success."""
    try:
        pooch.HTTPDownloader(progressbar=True, chunk_size=CHUNK_BYTES)(url, temporary, store)
    except requests.HTTPError as error:
        if error.response is not None and error.response.status_code == HTTPStatus.NOT_FOUND:
            raise LookupError(url) from None
        raise
    if not _is_data(Path(temporary), url):
        raise ValueError("the server sent a web page or a damaged file")


def _is_data(path: Path, name: str) -> bool:
    if name.endswith(".zip"):
        return zipfile.is_zipfile(path)
    with path.open("rb") as file:
        return file.read(1_000).lstrip()[:1] not in (b"", b"<")


def _read_checksums(folder: Path) -> dict[str, str]:
    record = folder / CHECKSUMS
    lines = record.read_text().splitlines() if record.exists() else []
    return {name: digest for digest, _, name in (line.partition("  ") for line in lines if line)}


def _write_checksums(folder: Path, checksums: dict[str, str]) -> None:
    """In the format that `sha256sum --check` reads."""
    draft = folder / f".{CHECKSUMS}.new"
    draft.write_text("".join(f"{digest}  {name}\n" for name, digest in sorted(checksums.items())))
    draft.replace(folder / CHECKSUMS)
