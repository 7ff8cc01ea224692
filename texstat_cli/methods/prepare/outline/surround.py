"""Resin and air: plain, and along a whole side or round the specimen. Less may be a void."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from texstat_cli.engine.arrays import Array
from texstat_cli.engine.morphology import convex_hull, depth_in, grown, opened, pieces_of, radii_of
from texstat_cli.engine.opencv import cv2
from texstat_cli.engine.sampling import Points

# A level is worth a search if it fills this many sides' worth of border, beyond its share within.
# Levels are alike within the second share of the way to the far end of the histogram.
LEAST_EXCESS = 0.55
ALIKE = 0.15
# The outline is that of a disc rolled round the specimen, with this share of the picture's size
# as its radius. Pores and voids that are too narrow for it stay the specimen's.
ROLLING = 1 / 12
# The outline's blur, and resin's filler, are narrower than this share of the picture's size.
FILLER = 0.025
# The pores' level is the one that this share of the specimen lies below.
RAREST = 0.01
# A surround fills this share of a side, or leaves a specimen that fills it of its convex hull.
WHOLE = 0.9
# It has this share of the picture, and leaves at least the second.
SMALLEST_SURROUND = 0.03
SMALLEST_SPECIMEN = 0.1
# Its detail is under this share of its step to the specimen; or the second, if it is mottled resin,
# which is less than half as bright.
PLAIN = 0.04
MOTTLED = 1 / 6
# With fewer features, a segmented picture cannot show how large its own phases get.
FEWEST_FEATURES = 20


@dataclass(frozen=True)
class Tone:
    """A surround's level, its `step` to the specimen, and the share of that where it is `cut`."""

    level: float
    step: float
    cut: float = 1 / 3
    window: int = 3

    def marks(self, plane: Points) -> Array:
        """Mark the points whose window lies mostly on the surround's side of the cut."""
        near = (plane.values - self.level) / self.step < self.cut
        return (
            np.asarray(cv2.blur(near * np.uint8(255), (self.window,) * 2) > 255 / 2) & plane.known
        )


@dataclass(frozen=True)
class Surround:
    """A plain region on the border, and what it does there."""

    tone: Tone
    outside: Array
    spans_a_side: bool
    encloses: bool
    is_dark: bool = False

    @property
    def is_sure(self) -> bool:
        """Whether it can be no void. A bright layer along one side may be polished metal."""
        return self.encloses or (self.spans_a_side and self.is_dark)


def border_tones(probed: Points) -> Iterator[Tone]:
    """Screen the darkest and the brightest corner for a level that is commoner on the border."""
    everywhere = probed.values[probed.known]
    if not everywhere.size:
        return
    sides = [probed.values[side] for side in outermost(probed.known)]
    corners = itertools.product((slice(3), slice(-3, None)), repeat=probed.values.ndim)
    places = [probed.values[corner] for corner in corners if probed.known[corner].all()] or sides
    levels = [float(np.sort(place, axis=None)[place.size // 2]) for place in places]
    ends = np.sort(everywhere)[[-1 - everywhere.size // 20, everywhere.size // 20]]
    for level, far in zip((min(levels), max(levels)), ends.tolist(), strict=True):
        overall, *shares = (
            np.mean(np.abs(values - level) <= ALIKE * abs(far - level))
            for values in (everywhere, *sides)
        )
        excesses = np.array(shares) - overall
        chance = 2 * math.sqrt(overall * (1 - overall) / min(side.size for side in sides))
        if far != level and excesses[excesses > chance].sum() > LEAST_EXCESS * (1 - overall):
            unlike = everywhere[(everywhere - level) / (far - level) > 2 * ALIKE]
            yield Tone(level, float(np.median(unlike)) - level)


def outermost(known: Array) -> list[tuple[Array, ...]]:
    """Index the known points that are met first from each side."""
    sides = []
    for axis, length in enumerate(known.shape):
        lines = np.nonzero(known.any(axis))
        depths = (known.argmax(axis), length - 1 - np.flip(known, axis).argmax(axis))
        sides += [(*lines[:axis], depth[lines], *lines[axis:]) for depth in depths]
    return sides


def find_surround(plane: Points, tone: Tone) -> Surround | None:
    """Outline a tone on the border, if it is plain and ends at the surface of one specimen."""
    # The specimen may have a dark phase, and the resin may be shaded or hold filler.
    filled = replace(tone, window=2 * round(FILLER * _size(plane) / 2) + 1)
    found = []
    for trial in (tone, replace(tone, cut=0.5), filled):
        surround = _outlined(plane, trial)
        if surround and _is_apart(plane, surround):
            found.append(replace(surround, is_dark=_is_dark(plane, surround)))
            if found[-1].is_sure:
                return found[-1]
    return found[0] if found else None


def outside_of(plane: Points, tone: Tone) -> Array:
    """Outline another section of a volume, whose surround is known to have this tone."""
    found = _outlined(plane, tone) if plane.known.any() else None
    return found.outside if found and (found.spans_a_side or found.encloses) else ~plane.known


def with_blur(outside: Array) -> Array:
    """Move an outline in, so that its blurred edge does not count as pore."""
    return np.asarray(depth_in(~outside) <= max(2, FILLER / 2 * math.sqrt(outside.size)))


def _size(plane: Points) -> float:
    return math.sqrt(plane.values.size)


def _outlined(plane: Points, tone: Tone) -> Surround | None:
    """Keep the pieces that span a side or hold the corners; or else the largest on the border."""
    known = plane.known
    free = tone.marks(plane) | ~known
    numbers, areas = pieces_of(~free)
    # Dirt and filler must not keep the disc out.
    specks = areas < (FILLER * _size(plane)) ** 2
    if areas[specks].sum() < areas.sum() / 4:
        free |= specks[numbers]
    numbers, areas = pieces_of(opened(free, ROLLING * _size(plane), rolled_in=True) & known)
    contacts = np.array(
        [
            np.bincount(numbers[side], minlength=len(areas)) / side[0].size
            for side in outermost(known)
        ]
    )
    contacts[:, 0] = 0
    spanning = contacts.max(0) >= WHOLE
    corners = numbers[np.ix_([0, -1], [0, -1])].ravel()
    round_it = np.isin(np.arange(len(areas)), corners) | spanning
    round_it &= areas > SMALLEST_SURROUND / 10 * known.size
    inside = known & ~round_it[numbers]
    if not inside.any():
        return None
    # A specimen curves away from the corners. A void there bites into its convex hull.
    bites = np.bincount(numbers[convex_hull(inside)], minlength=len(areas))
    round_it &= bites <= np.minimum(ALIKE * areas, (1 - WHOLE) * inside.sum())
    # Within padding, the corners are not in view. Two opposite layers do not go round.
    all_round = round_it[corners].sum() >= 3 or contacts[:, round_it].sum() >= 4 * WHOLE
    encloses = bool(all_round and spanning.sum() < 2)
    chosen = spanning if spanning.any() else np.arange(len(areas)) == contacts.sum(0).argmax()
    outside = (round_it if encloses else chosen)[numbers] & (numbers > 0)
    if encloses and bites[round_it].sum() < SMALLEST_SURROUND * inside.sum():
        # The disc's dips into open pores would lower the porosity.
        outside &= ~convex_hull(known & ~outside)
    if outside.mean() < SMALLEST_SURROUND:
        return None
    return Surround(tone, outside, bool(spanning.any()), encloses)


def _is_apart(plane: Points, found: Surround) -> bool:
    """Whether a region is plain, ends sharply at a solid specimen, and dwarfs its pores."""
    outside = found.outside
    inside = plane.known & ~outside
    blank = found.tone.marks(plane)
    if inside.mean() < SMALLEST_SPECIMEN or blank[inside].all():
        return False
    rises = (plane.values - found.tone.level) / found.tone.step
    width = max(3, round(FILLER * _size(plane)))
    before = outside & grown(inside, width)
    behind = inside & grown(outside, width)
    if not before.any():
        return False
    solid = 1 - blank[inside].mean()
    # A surface is a step, and a vignette or a shadow is a slope.
    sharp = np.quantile(rises[behind], 1 - min(solid, 0.5) / 2) - np.median(rises[before]) >= 0.5
    # An outline that only bridges particles has little solid behind it.
    backed = 1 - blank[behind].mean() >= solid / 2 and (solid > 0.5 or found.encloses)
    if not (sharp and backed) or inside[convex_hull(inside)].mean() < 3 / 4:
        return False
    # The third largest pore gives their size, so that a void or two do not.
    pores = np.sort(np.append(radii_of(pieces_of(blank & inside)[0]), [0, 0]))
    dwarfs = depth_in(outside | ~plane.known)[outside].max() >= 4 * pores[-3]
    dwarfs |= found.encloses and found.spans_a_side
    middle = np.median(rises[inside])
    features = sum(len(pieces_of(inside & side)[1]) for side in (rises < middle, rises > middle))
    return bool(dwarfs and features >= FEWEST_FEATURES and _is_plain(rises, found, inside))


def _is_plain(rises: Array, found: Surround, inside: Array) -> bool:
    detail = _detail(rises, found.outside)
    texture = _detail(rises, inside)
    # A plain disc in a plain ground is one particle, or one pore.
    if found.encloses and detail >= texture * 3 / 4:
        return False
    black = 0 <= found.tone.level < found.tone.step
    return detail <= max(PLAIN, min(MOTTLED, texture if black else texture / 3))


def _detail(values: Array, region: Array) -> float:
    """Take the root mean square of a band-pass that leaves out noise, light and the edge."""
    core = ~grown(~region, 3)
    if not core.any():
        return 0.0
    weights = core.astype(np.float32)
    wide = 4 + round(ROLLING * math.sqrt(values.size))
    fine, coarse = (
        cv2.blur(values * weights, (side, side))[core] / cv2.blur(weights, (side, side))[core]
        for side in (4, wide)
    )
    return float(np.std(fine - coarse, dtype=float))


def _is_dark(plane: Points, found: Surround) -> bool:
    """Whether a region is as dark as an empty pore. A dark layer has darker pores."""
    smoothed = cv2.medianBlur(plane.values, 3)
    darkest = np.quantile(smoothed[plane.known & ~found.outside], RAREST)
    return bool(0 < found.tone.step >= (np.median(smoothed[found.outside]) - darkest) / ALIKE)
