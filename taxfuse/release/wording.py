"""Figures and differences as people read them."""

import math

from taxfuse.release.changes import Change, Diff

NOT_AVAILABLE = "n/a"

_SCALES = ((1e9, "B"), (1e6, "M"))
_SHA256_DIGITS = 64
_SHOWN_DIGITS = 12


def number(value: float) -> str:
    """Three significant digits or more, such as `15,286B`, `2.41M` or `0.0317`."""
    if not math.isfinite(value):
        return NOT_AVAILABLE
    scale, suffix = next((s for s in _SCALES if abs(value) >= s[0]), (1, ""))
    scaled = value / scale
    return (f"{scaled:,.0f}" if abs(scaled) >= 100 else f"{scaled:.3g}") + suffix


def dollars(value: float) -> str:
    if not math.isfinite(value):
        return NOT_AVAILABLE
    return f"{'-' if value < 0 else ''}${number(abs(value))}"


def percent(share: float, sign: str = "") -> str:
    return f"{share:{sign}z,.1%}" if math.isfinite(share) else NOT_AVAILABLE


def describe(difference: Diff) -> str:
    """A diff as plain text."""
    width = max((len(move.total) for move in difference.totals), default=0)
    sections = {
        "Changed inputs": [_change(change) for change in difference.inputs],
        "Changed settings": [_change(change) for change in difference.settings],
        "Changed code and libraries": [_change(change) for change in difference.libraries],
        "Changed totals, largest first": [
            f"{move.total:<{width}} {number(move.before):>9} -> {number(move.after):>9}"
            f" {move.change:>+9.2%}"
            for move in difference.totals
        ],
        "Changed gates": [
            f"{c.name}\n    was {c.before}\n    now {c.after}" for c in difference.gates
        ],
        "Changed files": difference.files,
    }
    return "\n".join(
        "\n  ".join([f"{title}:", *lines]) if lines else f"{title}: none"
        for title, lines in sections.items()
    )


def _change(change: Change) -> str:
    return f"{change.name}: {_value(change.before)} -> {_value(change.after)}"


def _value(value: object) -> str:
    if isinstance(value, str) and len(value) == _SHA256_DIGITS and value.isalnum():
        return value[:_SHOWN_DIGITS]
    return "none" if value is None else str(value)
