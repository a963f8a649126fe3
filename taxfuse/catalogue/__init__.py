"""Every item, declared once. Readers, draws, gates, exports and the dictionary derive from it."""

from taxfuse.catalogue.catalogue import Catalogue
from taxfuse.catalogue.item import Cap, Item
from taxfuse.catalogue.items import ITEMS

CATALOGUE = Catalogue(ITEMS)

__all__ = ["CATALOGUE", "Cap", "Catalogue", "Item"]
