"""The measures of the network's shape: of all vessels, and of arteries and veins apart."""

from collections.abc import Callable
from functools import partial

from napari_vesselcrf.morphometry import arcades, branching, central_reflex, forks, network
from napari_vesselcrf.morphometry.catalogue.measure import Measure, Value
from napari_vesselcrf.morphometry.classes import KINDS, PLURALS
from napari_vesselcrf.morphometry.regions import POSTERIOR_POLE, WHOLE_FIELD, ZONE_C, Region


def _by_class(
    column: str,
    name: str,
    unit: str,
    definition: str,
    function: Callable[..., Value],
    region: Region | None = POSTERIOR_POLE,
) -> list[Measure]:
    """One for arteries and one for veins; ``definition`` may name them as {kind} and {plural}."""
    return [
        Measure(
            *(f"{kind}_{column}", f"{kind.capitalize()} {name}", unit, region),
            definition.format(kind=kind, plural=PLURALS[kind]),
            partial(function, region=region, kind=kind) if region else partial(function, kind=kind),
        )
        for kind in KINDS
    ]


def _also_by_class(
    column: str, name: str, unit: str, definition: str, function: Callable[..., Value]
) -> list[Measure]:
    """For all the vessels of the field, and then for each class."""
    return [
        Measure(column, name, unit, WHOLE_FIELD, definition, lambda r: function(r, WHOLE_FIELD)),
        *_by_class(column, name.lower(), unit, f"As `{column}`, of the {{plural}}", function),
    ]


TORTUOSITY = (
    *_also_by_class(
        *("arc_over_chord", "Arc over chord", ""),
        "A vessel's length over the distance between its ends",
        partial(network.winding, "arc_over_chord"),
    ),
    *_also_by_class(
        *("squared_curvature_per_dd2", "Mean squared curvature", "1/DD²"),
        "After Hart (1999)",
        partial(network.winding, "squared_curvature"),
    ),
    *_also_by_class(
        *("tortuosity_density_per_dd", "Tortuosity density", "1/DD"),
        "(n − 1)/n · Σ(arc/chord − 1) / length, over the n stretches that turn one way (Grisan "
        "2008). Curvature under 0.5/DD turns neither way",
        partial(network.winding, "density"),
    ),
)
DENSITY = (
    Measure(
        *("density_field", "Vessel density", "", WHOLE_FIELD),
        "Vessel area over the area of the field",
        lambda r: network.density(r, WHOLE_FIELD),
    ),
    Measure(
        *("density_zone_c", "Vessel density", "", ZONE_C),
        "Vessel area over the area of the zone's visible part, which must be 60% of it",
        lambda r: network.density(r, ZONE_C),
    ),
    *_by_class(
        *("density", "density", ""),
        "The area of the {plural} over that of the region's visible part",
        network.density,
    ),
    *_also_by_class(
        *("length_density_per_dd", "Length density", "1/DD"),
        "Centreline length over the area in view",
        network.length_density,
    ),
    *_also_by_class(
        *("fractal_dimension", "Fractal dimension", ""),
        "Minus the slope of log box count against log box size on the skeleton, for boxes of "
        "1/44, 1/22, 1/11, 2/11, 4/11 and 8/11 DD",
        network.fractal_dimension,
    ),
)
BRANCHING = (
    *_by_class(
        *("branch_count", "fork count", ""),
        f"Forks of the {{plural}} outside the disc, whose two branches both run "
        f"{branching.SHORTEST_COUNTED} DD or more. {branching.VISIBLE_TO_COUNT:.0%} of the region "
        "must be in view",
        branching.count,
    ),
    *_by_class(
        *("branch_angle_deg", "branching angle", "degrees"),
        f"Between the two branches, from {forks.CLEAR} to {forks.SHORTEST_BRANCH} DD along them; "
        "the mean of the middle half of the {kind} forks",
        branching.angle,
    ),
    *_by_class(
        *("branch_coefficient", "branching coefficient", ""),
        "(w₁² + w₂²)/w₀², for branches w₁ and w₂ of trunk w₀; the mean over the {kind} forks, "
        "weighted by w₀²",
        branching.coefficient,
    ),
    *_by_class(
        *("taper_percent_per_dd", "taper", "% per DD"),
        "The fall in log calibre with distance along the {plural}, through their forks; one "
        f"slope for all that run {branching.SHORTEST_TAPERED:g} DD or more",
        branching.taper,
    ),
)
REFLEX = (
    *_by_class(
        *("reflex_strength", "reflex strength", ""),
        "The central streak's height over the depth of the {kind}, both without the blur",
        central_reflex.strength,
    ),
    *_by_class(
        *("reflex_width", "reflex width", ""),
        "The central streak's width at half height over the calibre of the {kind}",
        central_reflex.width,
    ),
)
ARCADES = (
    Measure(
        *("disc_fovea_distance_dd", "Disc–fovea distance", "DD", None),
        "From the disc's centre to the fovea",
        lambda r: arcades.fovea_distance(r) / r.disc_diameter,
    ),
    Measure(
        *("disc_fovea_distance_um", "Disc–fovea distance", "µm", None),
        "The same, by `um_per_px`",
        lambda r: arcades.fovea_distance(r) * r.scale_used[0],
    ),
    Measure(
        *("disc_fovea_angle_deg", "Disc–fovea angle", "degrees", None),
        "Of that line to the photograph's horizontal; positive when the fovea is lower, in either "
        "eye. It includes any tilt of the head",
        arcades.fovea_angle,
    ),
    *_by_class(
        *("arcade_angle_deg", "arcade angle", "degrees"),
        "At the disc's centre, between the upper and the lower temporal {plural} 2 DD from it. "
        "Where a side has several, each counts by the fourth power of its width",
        arcades.arcade_angle,
        region=None,
    ),
)
