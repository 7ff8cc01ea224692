"""`scan` in words."""

from __future__ import annotations

import math

from texstat_cli.engine.field import Field
from texstat_cli.report import text
from texstat_cli.report.outcome import Cell, View
from texstat_cli.results.scan import Mixture, Region, Regional, ScanResult

REGION_COLUMNS = (
    *("region", "region_p_value", "differs", "area", "peak"),
    *(f"{axis}{part}" for axis in "xyz" for part in ("", "_start", "_stop")),
    *("area_si", "x_si", "y_si", "z_si"),
)
COLUMNS = ("verdict", "p_value", "regions", "changepoint", *REGION_COLUMNS)
# The CSV and the JSON have them all.
MOST_LISTED, MOST_NOTED = 15, 3


def describe(result: ScanResult, field: Field) -> View:
    failed, regions = result.verdict == "nonhomogeneous", result.regions
    row = {
        "Regions": str(len(regions)),
        "Share": f"{min(1, sum(region.area for region in regions) / field.size):.1%}"
        if regions
        else "-",
    }
    shared: dict[str, Cell] = {
        "verdict": result.verdict,
        "p_value": result.p_value,
        "regions": len(regions),
    }
    shared["changepoint"] = result.changepoint.label if result.changepoint else None
    page = _page(result, field)
    notes = [_sentence(region, field) for region in regions[:MOST_NOTED]] + [
        f"And {len(regions) - MOST_NOTED} more."
    ] * (len(regions) > MOST_NOTED)
    return View(
        "failed" if failed else "passed",
        result.verdict.upper() if failed else result.verdict,
        row=row | {"p": text.p_value(result.p_value).removeprefix("p").removeprefix("=")},
        notes=([page["Change"]] if result.changepoint else notes or [page["Statistic"]])
        if failed
        else [],
        page=page,
        table=[_table_row(region, field) for region in regions[:MOST_LISTED]]
        if field.ndim > 1
        else [],
        data=[shared | region_row(region) for region in regions] or [shared],
        severity=-math.log(result.p_value + 1e-300),
    )


def region_row(region: Region) -> dict[str, Cell]:
    row: dict[str, Cell] = {
        "region": region.label,
        "region_p_value": region.p_value,
        "differs": ", ".join(region.differs),
    }
    row |= {"area": region.area, "peak": None if math.isnan(region.peak) else region.peak}
    for axis, centre, (start, stop) in zip(
        "xyz", region.centroid[::-1], region.box[::-1], strict=False
    ):
        row |= {axis: centre, f"{axis}_start": start, f"{axis}_stop": stop}
    if region.physical:
        row |= {"area_si": region.physical.area} | {
            f"{axis}_si": at
            for axis, at in zip("xyz", region.physical.centroid[::-1], strict=False)
        }
    return row


def regional_tables(table: Regional, mixture: Mixture) -> dict[str, list[list[Cell]]]:
    """Priebe's Table 1 and Table 2, and the densities of his Figure 3."""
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
    return (
        text.metric(region.physical.area, field.ndim) if region.physical else f"{region.area:,} px"
    )


def _place(region: Region) -> str:
    return ", ".join(f"{at:.0f}" for at in reversed(region.centroid))


def _sentence(region: Region, field: Field) -> str:
    how = ", ".join(region.differs).capitalize()
    return f"{how}: {_area(region, field)} at ({_place(region)}), {text.p_value(region.p_value)}."


def _table_row(region: Region, field: Field) -> dict[str, str]:
    return {
        "Region": str(region.label),
        "At " + ", ".join("xyz"[: field.ndim]): _place(region),
        "Box": " × ".join(str(stop - start) for start, stop in reversed(region.box)),
        "Area" if field.ndim == 2 else "Volume": _area(region, field),
        "p": text.p_value(region.p_value).removeprefix("p").removeprefix("="),
        "Differs": ", ".join(region.differs),
    }


def _page(result: ScanResult, field: Field) -> dict[str, str]:
    page, count = {}, len(result.regions)
    if change := result.changepoint:
        means = f"the mean goes from {text.number(change.mean_before, 4)} to {text.number(change.mean_after, 4)}"
        found = "After" if result.regions else "None is significant. The likeliest is after"
        page["Change"] = f"{found} {change.label}: {means} ({text.p_value(change.p_value)})."
    elif count:
        page["Regions"] = f"{count}, the most significant first" + (
            f"; {MOST_LISTED} are listed" if count > MOST_LISTED else ""
        )
    else:
        page["Regions"] = (
            f"{result.dropped}, all under --min-area"
            if result.dropped
            else f"none ({text.p_value(result.p_value)})"
        )
    if result.mixture:
        page["Mixture"] = text.count_of(len(result.mixture.weights), "normal term")
    if t := result.statistic:
        page["Statistic"] = (
            f"T, the largest ISE between two parts, is {t.value:.3g} ({text.p_value(t.p_value)})."
        )
    if table := result.regional:
        page["Isolated"] = (
            f"Of {len(table.names)} parts compared, {table.most_isolated} is the least like any other."
        )
    return page | {"Input": text.dimensions(field.shape, field.pixel_size)}
