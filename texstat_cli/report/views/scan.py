"""`scan` in words."""

import math
import statistics

from texstat_cli.engine.field import Field
from texstat_cli.report import text
from texstat_cli.report.outcome import Cell, View
from texstat_cli.results.scan import Changepoint, Mixture, Reference, Region, Regional, ScanResult

REGION_COLUMNS = (
    *("region", "region_p_value", "differs", "area", "peak"),
    *(f"{axis}{part}" for axis in "xyz" for part in ("", "_start", "_stop")),
    *("area_si", "x_si", "y_si", "z_si", "width", "width_si"),
)
COLUMNS = ("verdict", "p_value", "regions", "changepoint", *REGION_COLUMNS)
# The CSV and the JSON have them all.
MOST_LISTED = 15
MOST_NOTED = 3
MOST_FAIL = "If good parts have these marks too, give some good ones as --reference."
DRIFT = "For gradual drift, use `texstat assess`."


def describe(result: ScanResult, field: Field) -> View:
    """Put a scan into words, and into rows for the CSV."""
    failed = result.verdict == "nonhomogeneous"
    regions = result.regions
    share = min(1, sum(region.area for region in regions) / field.size)
    row = {
        "Regions": str(len(regions)),
        "Share": f"{share:.1%}" if regions else "-",
        "p": _bare(result.p_value),
    }
    shared: dict[str, Cell] = {
        "verdict": result.verdict,
        "p_value": result.p_value,
        "regions": len(regions),
        "changepoint": result.changepoint.label if result.changepoint else None,
    }
    page = _page(result, field)
    listed = regions[:MOST_LISTED] if field.ndim > 1 else ()
    return View(
        "failed" if failed else "passed",
        result.verdict.upper() if failed else result.verdict,
        row=row,
        notes=_notes(result, field, page),
        page=page,
        table=[_table_row(region, field) for region in listed],
        data=[shared | region_row(region) for region in regions] or [shared],
        severity=-math.log(result.p_value + 1e-300),
    )


def reference_notes(reference: Reference, suspects: list[str], alpha: float) -> list[str]:
    """Say how well the good images agree, what rate they can show, and which stand out."""
    if reference.memory is None:
        return []
    highest = [peaks.heights[0] for peaks in reference.memory.held_out if peaks.heights] or [1]
    times = max(highest) / statistics.median(highest)
    notes = [
        f"Against the other good images, the least like them scores {times:.1f} times the median."
    ]
    least = 1 / (reference.images + 1)
    if alpha < least:
        notes.append(
            f"{text.count_of(reference.images, 'good image')} cannot show a rate of false alarms "
            f"under {least:.0%}, so alpha {alpha:g} is extrapolated."
        )
    if suspects:
        notes.append(f"These stand out, and may be bad parts: {', '.join(suspects)}.")
    return notes


def region_row(region: Region) -> dict[str, Cell]:
    """Give a `region` as cells under `REGION_COLUMNS`."""
    row: dict[str, Cell] = {
        "region": region.label,
        "region_p_value": region.p_value,
        "differs": ", ".join(region.differs),
        "area": region.area,
        "width": region.width,
        "peak": None if math.isnan(region.peak) else region.peak,
    }
    places = zip("xyz", region.centroid[::-1], region.box[::-1], strict=False)
    for axis, centre, (start, stop) in places:
        row |= {axis: centre, f"{axis}_start": start, f"{axis}_stop": stop}
    if region.physical:
        row["area_si"] = region.physical.area
        row["width_si"] = region.physical.width
        for axis, metres in zip("xyz", region.physical.centroid[::-1], strict=False):
            row[f"{axis}_si"] = metres
    return row


def regional_tables(table: Regional, mixture: Mixture) -> dict[str, list[list[Cell]]]:
    """Lay out a `table` under its `mixture` as Priebe's Tables 1 and 2 and Figure 3, by name."""
    values, terms = mixture.curves()
    weights = zip(table.names, table.weights.tolist(), strict=True)
    distances = zip(table.names, table.similarity.tolist(), table.nearest, strict=True)
    densities = zip(values.tolist(), (terms @ table.weights.T).tolist(), strict=True)
    return {
        "weights": [
            ["region", *(f"term_{i + 1}" for i in range(terms.shape[1]))],
            *([name, *row] for name, row in weights),
        ],
        "similarity": [
            ["region", *table.names, "nearest"],
            *([name, *row, near] for name, row, near in distances),
        ],
        "densities": [["value", *table.names], *([value, *row] for value, row in densities)],
    }


def _area(region: Region, field: Field) -> str:
    return text.length(region.area, region.physical.area if region.physical else None, field.ndim)


def _place(region: Region) -> str:
    return ", ".join(f"{at:.0f}" for at in reversed(region.centroid))


def _sentence(region: Region, field: Field) -> str:
    how = ", ".join(region.differs).capitalize()
    return f"{how}: {_area(region, field)} at ({_place(region)}), {text.p_value(region.p_value)}."


def _table_row(region: Region, field: Field) -> dict[str, str]:
    return {
        "Region": str(region.label),
        "At " + ", ".join("xyz"[: field.ndim]): _place(region),
        "Width": text.length(region.width, region.physical.width if region.physical else None),
        "Area" if field.ndim == 2 else "Volume": _area(region, field),
        "p": _bare(region.p_value),
        "Differs": ", ".join(region.differs),
    }


def _bare(p_value: float) -> str:
    return text.p_value(p_value).removeprefix("p").removeprefix("=")


def _notes(result: ScanResult, field: Field, page: dict[str, str]) -> list[str]:
    """What a batch says below its table."""
    phase = [page["Phase"]] if result.phase else []
    if result.verdict == "homogeneous":
        return phase
    if result.changepoint:
        return [page["Change"]]
    notes = [_sentence(region, field) for region in result.regions[:MOST_NOTED]]
    if len(result.regions) > MOST_NOTED:
        notes.append(f"And {len(result.regions) - MOST_NOTED} more.")
    return (notes or [page["Statistic"]]) + phase


def _page(result: ScanResult, field: Field) -> dict[str, str]:
    page = {}
    if result.changepoint:
        page["Change"] = _changes(result, result.changepoint)
    else:
        page["Regions"] = _regions(result)
    if result.phase:
        page["Phase"] = (
            f"About {result.phase.count:,} like features cover {result.phase.share:.1%} of it: "
            "so many are taken for a phase, not for flaws."
        )
    if result.mixture:
        page["Mixture"] = text.count_of(len(result.mixture.weights), "normal term")
    if result.statistic:
        # Regions and changes have their own p-values, which decide.
        decides = not (result.regions or result.changepoint)
        evidence = f" ({text.p_value(result.statistic.p_value)})" * decides
        size = f"{result.statistic.value:.3g}"
        page["Statistic"] = f"T, the largest ISE between two parts, is {size}{evidence}."
    if result.regional:
        page["Isolated"] = (
            f"Of {len(result.regional.names)} parts compared, {result.regional.most_isolated} "
            "is the least like any other."
        )
    return page | {"Input": text.dimensions(field.shape, field.pixel_size)}


def _regions(result: ScanResult) -> str:
    count = len(result.regions)
    if count:
        cut = f"; {MOST_LISTED} are listed" if count > MOST_LISTED else ""
        return f"{count}, the most significant first{cut}"
    if result.dropped:
        return f"{result.dropped}, all under --min-area"
    return f"No isolated defect found ({text.p_value(result.p_value)}). {DRIFT}"


def _changes(result: ScanResult, likeliest: Changepoint) -> str:
    p_value = text.p_value(likeliest.p_value)
    if not result.changepoints:
        change = _change(likeliest)
        return f"None is significant. The likeliest is after {change} ({p_value}). {DRIFT}"
    changes = "; after ".join(map(_change, result.changepoints[:MOST_LISTED]))
    in_spread = any(region.differs[0].endswith("spread") for region in result.regions)
    return f"After {changes} ({p_value})." + " It is the spread that changes." * in_spread


def _change(change: Changepoint) -> str:
    before, after = (text.number(mean, 4) for mean in (change.mean_before, change.mean_after))
    return f"{change.label}: the mean goes from {before} to {after}"
