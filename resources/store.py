"""Where releases go: a local folder, or any location that fsspec can write to."""

import json
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import dagster as dg
import fsspec
from fsspec.implementations.local import LocalFileSystem
from pydantic import Field

from resources.files import locked, private_folder, sync, sync_tree, write_atomically
from resources.fingerprint import Fingerprint
from taxfuse.errors import InputError
from taxfuse.release import LATEST, MANIFEST, REPORT, Release, find_release

DEFAULT_OUT = "out"
RELEASES = "releases"
WITHHELD = "withheld"


class ReleaseStore(dg.ConfigurableResource["ReleaseStore"]):
    """Holds the releases, and `latest.json`, which only ever names a complete one."""

    out: str = Field(default=DEFAULT_OUT, description="A folder or an fsspec URL for releases.")
    stages: str | None = Field(
        default=None,
        description="A local folder for the stages, which hold donor records. Default: out/stages.",
    )

    @property
    def stages_folder(self) -> Path:
        if self.stages is None:
            return (self._local_root() or Path(DEFAULT_OUT)) / "stages"
        if "://" in self.stages:
            raise InputError(f"stages: donor tables stay in a local folder, not in {self.stages}.")
        return Path(self.stages)

    def check_reachable(self) -> None:
        """A mistyped bucket must not be created, and missing credentials should cost no build."""
        filesystem, root = self._locate()
        if self._local_root() is None and (bucket := root.partition("/")[0]):
            try:
                filesystem.info(bucket)
            except Exception as error:  # each file system has errors of its own
                raise InputError(f"Cannot reach {bucket} for {self.out}: {error!r}") from None

    def latest(self) -> Release | None:
        filesystem, root = self._locate()
        if not filesystem.isfile(f"{root}/{LATEST}"):
            return None
        try:
            return find_release(self.out)
        except InputError as error:
            raise InputError(f"{error} Remove {self.out}/{LATEST} to start afresh.") from None

    def latest_fingerprint(self) -> Fingerprint | None:
        if self.latest() is None:
            return None
        filesystem, root = self._locate()
        return dict(json.loads(filesystem.cat_file(f"{root}/{LATEST}")).get("fingerprint", {}))

    @contextmanager
    def staging(self, tell: Callable[[str], object]) -> Iterator[Path]:
        """An empty local folder that no reader or other build sees. It is removed afterwards."""
        self._workspace().mkdir(parents=True, exist_ok=True)
        with locked(self._workspace() / ".publish.lock", tell):
            hidden = private_folder(self._workspace() / ".staging", empty=True)
            (folder := hidden / "release").mkdir()
            try:
                yield folder
            finally:
                shutil.rmtree(hidden)

    def publish(self, folder: Path, fingerprint: Fingerprint) -> str:
        """Make a staged folder the latest release, and return its location."""
        path = f"{RELEASES}/{datetime.now(UTC):%Y%m%dT%H%M%S}Z-{secrets.token_hex(3)}"
        pointer = json.dumps({"path": path, "fingerprint": fingerprint}, indent=1)
        if root := self._local_root():
            _move_into_place(folder, root / path)
            write_atomically(root / LATEST, pointer)
        else:
            filesystem, remote = self._locate()
            _upload(folder, filesystem, f"{remote}/{path}")
            filesystem.pipe_file(f"{remote}/{LATEST}", pointer.encode())
        shutil.rmtree(self._workspace() / WITHHELD, ignore_errors=True)
        return f"{self.out.rstrip('/')}/{path}"

    def withhold(self, folder: Path) -> Path:
        """Keep a failed build's report and manifest, and none of its tables."""
        kept = private_folder(self._workspace() / WITHHELD, empty=True)
        for name in (REPORT, MANIFEST):
            shutil.move(folder / name, kept)
        return kept / REPORT

    def prune(self, keep: int) -> list[str]:
        """Delete all but the latest release and the `keep - 1` before it. Return their names."""
        latest = self.latest()
        if latest is None:
            raise InputError(f"{self.out} has no {LATEST}, so there is nothing to prune.")
        filesystem, root = self._locate()
        stored = sorted(filesystem.glob(f"{root}/{RELEASES}/????????T??????Z-??????"))
        older = [path for path in stored if path < latest.path]
        complete = [path for path in older if filesystem.isfile(f"{path}/{MANIFEST}")]
        kept = complete[::-1][: keep - 1]
        doomed = [path for path in older if path not in kept]
        for path in doomed:
            if path in complete:
                # The manifest goes first: what a crash leaves behind is then no release.
                filesystem.rm_file(f"{path}/{MANIFEST}")
            filesystem.rm(path, recursive=True)
        return [path.rpartition("/")[2] for path in doomed]

    def _locate(self) -> tuple[fsspec.AbstractFileSystem, str]:
        try:
            filesystem, root = fsspec.url_to_fs(self.out)
        except (ValueError, ImportError) as error:
            raise InputError(f"Cannot write to {self.out}: {error}") from None
        # Another process may have published since this one last looked.
        filesystem.invalidate_cache()
        return filesystem, root.rstrip("/")

    def _local_root(self) -> Path | None:
        filesystem, root = self._locate()
        return Path(root) if isinstance(filesystem, LocalFileSystem) else None

    def _workspace(self) -> Path:
        """Beside local releases, since only a rename within one file system is atomic."""
        return self._local_root() or self.stages_folder


def _move_into_place(folder: Path, destination: Path) -> None:
    sync_tree(folder)
    destination.parent.mkdir(exist_ok=True)
    folder.rename(destination)
    sync(destination.parent)
    sync(destination.parent.parent)


def _upload(folder: Path, filesystem: fsspec.AbstractFileSystem, destination: str) -> None:
    """The manifest goes last: a folder without one is not a release."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    for path in sorted(files, key=lambda file: file == folder / MANIFEST):
        remote = f"{destination}/{path.relative_to(folder).as_posix()}"
        filesystem.makedirs(remote.rpartition("/")[0], exist_ok=True)
        filesystem.put_file(str(path), remote)
