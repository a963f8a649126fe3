"""The IO manager: stages as Parquet, in a local folder that only its owner can read."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import dagster as dg

from resources.files import OWNER_ONLY, locked, private_folder, sync_tree, write_atomically
from resources.fingerprint import Fingerprint, differences, fingerprint
from resources.parquet import lend, read_stage, write_stage
from taxfuse.errors import InputError

STAMP = "stamp.json"
AFFECTS_NO_STAGE = "setting waivers"


class ParquetStages(dg.IOManager):
    """Stamps each stage with the fingerprint of every run that had a hand in it.

    What a process wrote or read it also keeps in memory, so a whole build reloads almost nothing.
    """

    def __init__(self, folder: Path, current: Fingerprint) -> None:
        self.folder = folder
        self.fingerprint = current
        self._stamp = [current]
        self._held: dict[str, Any] = {}

    def handle_output(self, context: dg.OutputContext, obj: Any) -> None:
        if obj is None:
            return
        name = _name(context)
        folder = self.empty_folder(name)
        write_stage(obj, folder)
        _seal(folder)
        # The stamp comes last: a stage without one was cut short, and counts as absent.
        write_atomically(folder / STAMP, json.dumps(self._stamp))
        self._held[name] = obj

    def load_input(self, context: dg.InputContext) -> Any:
        output = context.upstream_output
        name = _name(context if context.has_asset_key or output is None else output)
        self._held[name] = self.take(name)
        return lend(self._held[name])

    def take(self, name: str) -> Any:
        """A stage that is not kept any longer, so that its memory is freed with the caller's."""
        if name in self._held:
            return self._held.pop(name)
        self._stamp += [origin for origin in self._stamp_of(name) if origin not in self._stamp]
        return read_stage(self.folder / name)

    def forget_all_but(self, kept: str) -> None:
        self._held = {name: stage for name, stage in self._held.items() if name == kept}

    def save_file(self, name: str, file_name: str, content: bytes) -> None:
        """Store what is too large to keep in memory, and is no table."""
        folder = self.empty_folder(name)
        (folder / file_name).write_bytes(content)
        _seal(folder)

    def empty_folder(self, name: str) -> Path:
        self._held.pop(name, None)
        (self.folder / name / STAMP).unlink(missing_ok=True)
        return private_folder(self.folder / name, empty=True)

    def refuse_mixed(self, names: list[str]) -> None:
        """Stop unless each stage, and all that it was made from, has this run's fingerprint."""
        stale = []
        for name in names:
            changed = {
                part
                for origin in self._stamp_of(name)
                for part in differences(origin, self.fingerprint)
            } - {AFFECTS_NO_STAGE}
            if changed:
                stale.append(f"{name} ({', '.join(sorted(changed))})")
        if stale:
            raise InputError(
                "These stages came from other inputs, settings or code than this run's:"
                f" {'; '.join(stale)}. Materialize them again."
            )

    def _stamp_of(self, name: str) -> list[Fingerprint]:
        path = self.folder / name / STAMP
        if not path.is_file():
            raise InputError(f"The stage {name} is not in {self.folder}. Materialize it first.")
        return list(json.loads(path.read_bytes()))


def _open(context: dg.InitResourceContext) -> Iterator[ParquetStages]:
    context.resources.store.check_reachable()
    folder = private_folder(context.resources.store.stages_folder)
    with locked(folder / "build.lock", context.log.warning if context.log else print):
        yield ParquetStages(folder, fingerprint(context.resources.settings))


parquet_stages = dg.IOManagerDefinition(
    cast(Any, _open),  # Dagster runs generators here, though its types do not say so
    description="Stages as Parquet, in a local folder that only its owner can read.",
    required_resource_keys={"settings", "store"},
)


def _seal(folder: Path) -> None:
    for path in folder.iterdir():
        path.chmod(OWNER_ONLY)
    sync_tree(folder)


def _name(context: dg.InputContext | dg.OutputContext) -> str:
    """An asset's name, or a folder for a step inside one."""
    if context.has_asset_key:
        return context.asset_key.to_user_string()
    return "/".join(context.get_identifier()[1:])
