"""What was left out of the specimen, in words."""

from __future__ import annotations

from collections.abc import Sequence

from texstat_cli.results.specimen import Kind, LeftOut

NOUNS: dict[Kind, str] = {
    "frame": "a frame",
    "padding": "blank padding",
    "resin": "resin",
    # A round section looks the same in either.
    "air": "air or resin",
    "scale bar": "a scale bar",
    "legend": "a legend",
    "hot pixels": "hot pixels",
}
COUNTED = ("scale bar", "legend")
# A smaller share is not worth a figure.
SMALLEST_STATED = 0.03


def left_out_sentence(left_out: Sequence[LeftOut]) -> str:
    """Say what was left out."""
    if not left_out:
        return ""
    kinds = dict.fromkeys(part.kind for part in left_out)
    phrases = [_phrase([part for part in left_out if part.kind == kind]) for kind in kinds]
    return f"Left out: {_listed(phrases, ', and ')}."


def _phrase(parts: list[LeftOut]) -> str:
    """For all the parts of one kind."""
    kind = parts[0].kind
    words = f"{len(parts)} {kind}s" if len(parts) > 1 and kind in COUNTED else NOUNS[kind]
    sides = list(dict.fromkeys(side for part in parts for side in part.sides))
    if len(sides) >= 4 and kind != "frame":
        words += " round the specimen"
    elif 0 < len(sides) < 4:
        words += f" along the {_listed(sides, ' and ')}"
    share = sum(part.share for part in parts)
    return f"{words} ({share:.0%})" if share >= SMALLEST_STATED else words


def _listed(phrases: Sequence[str], last_joint: str) -> str:
    if len(phrases) == 1:
        return phrases[0]
    return ", ".join(phrases[:-1]) + last_joint + phrases[-1]
