"""A consistent set of items, in the order in which they are drawn."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pydantic import ValidationError

from taxfuse.catalogue.item import Item
from taxfuse.errors import InputError, name_problems, name_some


class Catalogue:
    def __init__(self, items: Iterable[Item]) -> None:
        self._items = {item.name: item for item in items}
        self.families: dict[str, list[str]] = {}
        for item in self:
            if item.family is not None:
                self.families.setdefault(item.family, []).append(item.name)
        self.imputed = [name for names in self.families.values() for name in names]
        for item in self:
            self._check_references(item)

    def __iter__(self) -> Iterator[Item]:
        return iter(self._items.values())

    def __getitem__(self, name: str) -> Item:
        return self._items[name]

    def __contains__(self, name: object) -> bool:
        return name in self._items

    @property
    def names(self) -> list[str]:
        return list(self._items)

    def among(self, names: Iterable[str]) -> list[Item]:
        """The items that `names` holds, such as a table's columns, in catalogue order."""
        present = set(names)
        return [item for item in self if item.name in present]

    def amended(self, entries: Mapping[str, Mapping[str, Any]]) -> "Catalogue":
        """Add the items of a settings file, or change fields of existing ones."""
        items = dict(self._items)
        for name, fields in entries.items():
            known = items[name].model_dump() if name in items else {}
            try:
                items[name] = Item.model_validate({**known, **fields, "name": name})
            except ValidationError as error:
                raise InputError(f"Item {name} in the settings: {name_problems(error)}") from None
        return Catalogue(items.values())

    def _check_references(self, item: Item) -> None:
        limits = (*item.at_most, *item.needs)
        if unknown := [name for name in (*limits, *item.shared_like) if name not in self]:
            raise InputError(f"Item {item.name} refers to unknown items: {name_some(unknown)}")
        earlier = self.imputed[: self.imputed.index(item.name)] if item.family else []
        if late := [name for name in limits if name not in earlier]:
            raise InputError(
                f"Item {item.name} is limited by {name_some(late)}, which must be drawn before it."
            )
