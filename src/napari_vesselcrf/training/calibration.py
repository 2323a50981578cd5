"""Find the best feature parameters on labelled photographs, and fit the estimators to them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from sklearn.feature_selection import f_regression
from sklearn.linear_model import LinearRegression
from sklearn.metrics import average_precision_score

from napari_vesselcrf import features
from napari_vesselcrf.anatomy.fov import fov_width
from napari_vesselcrf.core.arrays import Array, Mask, Plane, Rgb, resize, resize_mask, scaled_shape
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.core.parameters import Parameters
from napari_vesselcrf.features import gabor, lines
from napari_vesselcrf.features.picture import Picture, prepare
from napari_vesselcrf.model.estimators import Estimator, Estimators
from napari_vesselcrf.model.roles import Models
from napari_vesselcrf.training.examples import Example

RESAMPLINGS = (0.75, 1.0, 1.5, 2.0)
SAMPLED_PIXELS = 15_000
# The grids, in disc diameters, only bound the search: each spans a factor of six or more.
LENGTH_GRID = np.geomspace(0.07, 0.45, 10)
SCALE_GRID = np.geomspace(0.012, 0.075, 9)
MEASUREMENTS = ("calibre", "disc_diameter", "fov_width", "angular_resolution")
PREDICTORS = dict.fromkeys(Parameters.model_fields, "calibre") | {
    "opening_length": "disc_diameter",
    "line_window": "disc_diameter",
}


@dataclass(frozen=True)
class Optimum:
    """The best parameters for one set at one size, and its mean measurements there."""

    set: str
    resampling: float
    measurements: dict[str, float]
    parameters: Parameters


@dataclass(frozen=True)
class Regression:
    """One parameter against one measurement."""

    slope: float
    intercept: float
    r_squared: float
    p_value: float


@dataclass(frozen=True)
class _Sample:
    picture: Picture
    pixels: Array  # flat indices
    truth: Mask

    def at_pixels(self, planes: Sequence[Plane]) -> Array:
        fov = self.picture.fov
        return np.column_stack([features.standardise(p, fov).take(self.pixels) for p in planes])


def search(
    examples: Sequence[Example], models: Models, per_set: int, log: Callable[[str], None] = print
) -> list[Optimum]:
    """The best parameters for ``per_set`` photographs of each set, at several sizes."""
    optima = []
    for name in dict.fromkeys(example.set for example in examples):
        group = [example for example in examples if example.set == name]
        group = [example for example in group if example.disc_diameter] or group  # not guessed
        group = group[:: max(1, len(group) // per_set)][:per_set]
        loaded = [example.read() for example in group]
        measured = np.mean(
            [_measure(e, *data[:2], models) for e, data in zip(group, loaded, strict=True)], 0
        )
        for factor in RESAMPLINGS:
            sizes = dict(zip(MEASUREMENTS, (measured * factor).tolist(), strict=True))
            best = _best_parameters(
                [_sample(*data, factor, sizes["disc_diameter"]) for data in loaded],
                sizes["disc_diameter"],
            )
            optima.append(Optimum(name, factor, sizes, best))
            log(f"{name} × {factor:g}: " + ", ".join(f"{key} {value:.1f}" for key, value in best))
    return optima


def regress(optima: Sequence[Optimum], parameter: str, measurement: str) -> Regression | None:
    """None when the measurement is unknown, as angular resolution is without a camera angle."""
    points = np.array(_points(optima, parameter, measurement))
    if np.isnan(points).any() or len(points) < 3:
        return None
    x, y = points[:, :1], points[:, 1]
    line = LinearRegression().fit(x, y)
    p_value = f_regression(x, y)[1][0]
    return Regression(
        float(line.coef_[0]), float(line.intercept_), line.score(x, y), float(p_value)
    )


def fit_estimators(optima: Sequence[Optimum]) -> Estimators:
    """Each parameter follows the measurement that the paper chose for it."""
    fitted = {}
    for parameter, measurement in PREDICTORS.items():
        line = regress(optima, parameter, measurement)
        if line is None:
            raise VesselError("There are too few photographs to fit a line.")
        fitted[parameter] = Estimator(
            measurement=measurement,  # type: ignore[arg-type]
            slope=line.slope,
            intercept=line.intercept,
            points=tuple(_points(optima, parameter, measurement)),
        )
    return Estimators(lines=fitted)


def _points(
    optima: Sequence[Optimum], parameter: str, measurement: str
) -> list[tuple[float, float]]:
    return [
        (round(o.measurements[measurement], 3), round(getattr(o.parameters, parameter), 3))
        for o in optima
    ]


def _measure(example: Example, image: Rgb, fov: Mask, models: Models) -> list[float]:
    measured, width = example.measure(image, fov, models), fov_width(fov)
    return [
        measured.calibre,
        measured.disc_diameter,
        width,
        width / (example.camera_angle or np.nan),
    ]


def _sample(image: Rgb, fov: Mask, vessels: Mask, factor: float, diameter: float) -> _Sample:
    shape = scaled_shape(fov.shape, factor)
    fov = resize_mask(fov, shape)
    pixels = np.random.default_rng(0).choice(np.flatnonzero(fov), SAMPLED_PIXELS)
    truth = resize(vessels * np.uint8(255), shape).take(pixels) > 127
    return _Sample(prepare(resize(image, shape), fov, diameter), pixels, truth)


def _best_parameters(samples: Sequence[_Sample], disc_diameter: float) -> Parameters:
    truth = np.concatenate([sample.truth for sample in samples])

    def area(maps: Array) -> float:
        """Under the precision-recall curve of the mean of a feature's standardised maps."""
        return float(average_precision_score(truth, maps.mean(axis=1)))

    def best_length(feature: str, index: int) -> float:
        def area_at(length: float) -> float:
            parameters = Parameters(**dict.fromkeys(Parameters.model_fields, length))
            compute = features.available()[feature].compute
            planes = ((s, compute(s.picture, parameters)[index]) for s in samples)
            return area(np.vstack([s.at_pixels([plane]) for s, plane in planes]))

        odd_lengths = np.unique(2 * np.round(LENGTH_GRID * disc_diameter / 2) + 1)
        return max(odd_lengths.tolist(), key=area_at)

    scales = tuple((SCALE_GRID * disc_diameter).tolist())
    wavelets = np.vstack(
        [s.at_pixels(gabor.responses(s.picture.above_ground, scales)) for s in samples]
    )
    triple = max(combinations(range(len(scales)), 3), key=lambda t: area(wavelets[:, t]))
    return Parameters(
        opening_length=best_length("morphology", 0),
        # Judged by the detector of length W: the mean of all nine improves with W without end.
        line_window=best_length("lines", lines.LENGTHS - 1),
        gabor_fine=scales[triple[0]],
        gabor_middle=scales[triple[1]],
        gabor_coarse=scales[triple[2]],
    )
