"""Spatial regularisation: a pixel weighs its own value against its neighbours' classes."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfuzzy._arrays import Floats, check_fits_memory
from cfuzzy._core.image import binding
from cfuzzy.cluster._image.image import Image
from cfuzzy.cluster._image.patches import NEGLIGIBLE_NOISE, Patches
from cfuzzy.cluster._image.values import Fit, by_intensity, has_distinct
from cfuzzy.cluster._result import Clustering

TAP = 0.7  # the weight of a neighbour one pixel away; at a distance d it is TAP ** d²
COUPLINGS = 3.2 * 1.25 ** np.arange(9)
FIRST_COUPLING = 5.0
# In heavy noise, errors form clumps that predict one another, and strong coupling keeps them.
COUPLING_PER_CONTRAST = 3.5
FAINT_CONTRASTS = (2.0, 2.7)  # in noise levels: diffusion is full below, and absent above
MOST_DIFFUSION = 0.11  # of the difference between two voxels
GAIN = 4  # in a voxel's weight, for each unit of that share
LARGEST_STEP = 2.0  # in the kernels' units; larger differences are edges
TWINS = 0.6  # noise levels, between centres that halve one class
JUDGED_PIXELS = 30_000
SETTLED = 1e-4  # mean squared change of a pixel's beliefs
LARGEST_VALUE = 1e15  # Its square fits a float32.


@dataclass(frozen=True)
class Potts:
    """What the spatial term has learned, beside the centres. Values are in the image's units."""

    origin: Floats
    deviations: Floats  # of each channel
    extremes: Floats  # (2, channels): the values of pepper and of salt, or NaN
    extreme_cap: float  # the log-odds against those
    cap: float  # and against any other impulse
    coupling: float
    diffusion: float = 0.0

    def scaled(self, values: NDArray[Any]) -> Floats:
        """In the kernels' units, where a squared difference is a negative log-likelihood."""
        with np.errstate(over="ignore"):
            scaled = np.subtract(values, self.origin, dtype=np.float64)
            scaled /= math.sqrt(2) * self.deviations
        return np.clip(scaled, -LARGEST_VALUE, LARGEST_VALUE, out=scaled)


class Field:
    """An image and its pixels' beliefs, as the kernels take them."""

    def __init__(self, image: Image, potts: Potts, centers: Floats, n_threads: int | None) -> None:
        depth, height, self.width, n_channels = image.values.shape
        stride = -(-self.width // binding.LINE_MULTIPLE) * binding.LINE_MULTIPLE
        self.image, self.potts, self.n_threads = image, potts, n_threads
        self.n_inside = image.n_inside
        self.taps = TAP**image.spacing**2
        self.taps[self.taps < 1e-6] = 0  # Smaller weights would make subnormal numbers.
        self.extremes = np.ascontiguousarray(potts.scaled(potts.extremes).T, np.float32)

        shape = (depth, height, len(centers), stride)
        check_fits_memory(shape, 4, "The spatial term's beliefs", "Pass spatial=0.")
        self.beliefs = np.zeros(shape, np.float32)
        self.pixels = np.full((depth, height, n_channels, stride), np.nan, np.float32)
        pixels = np.moveaxis(self.pixels, 2, 3)[:, :, : self.width]
        step = max(2**16 // (self.width * n_channels), 1)
        for z in range(depth):
            for y in range(0, height, step):
                pixels[z, y : y + step] = potts.scaled(image.values[z, y : y + step])
        if image.mask is not None:
            np.copyto(pixels, np.nan, where=~image.mask[..., None])
        self.move_centers(centers)

    def move_centers(self, centers: Floats) -> None:
        self.centers = np.ascontiguousarray(self.potts.scaled(centers), np.float32)

    def relax(self, most_sweeps: int, coupling: float) -> None:
        for _ in range(most_sweeps):
            if binding.relax(self, coupling) < SETTLED * self.n_inside:
                break

    def likeliest_coupling(self, lines: NDArray[np.intp]) -> float:
        """The one under which neighbours best predict the value of each pixel on these lines."""
        own, total = (binding.costs(self, coupling, lines) for coupling in (0, 1))
        dissent = np.clip(total - own, 0, 1)
        likelihoods = np.exp(np.maximum(own.min(axis=0) - own, -40))
        scores = []
        for coupling in COUPLINGS.tolist():
            priors = np.exp(-coupling * dissent)
            scores.append(np.log((priors * likelihoods).sum(axis=0) / priors.sum(axis=0)).sum())
        return float(COUPLINGS[np.argmax(scores)])

    def _diffuse(self, share: float) -> None:
        """Each voxel takes a little from the six beside it (Perona and Malik), then counts more."""
        for axis, step in zip((0, 1, 3), self.image.spacing.tolist(), strict=True):
            pixels = np.moveaxis(self.pixels, axis, 0)
            flow = np.diff(pixels, axis=0)
            np.clip(flow, -LARGEST_STEP, LARGEST_STEP, out=flow)
            np.copyto(flow, 0, where=np.isnan(flow))
            flow *= share / step / step
            pixels[:-1] += flow
            pixels[1:] -= flow
        self.pixels *= 1 + GAIN * share
        self.centers *= 1 + GAIN * share

    def assign(self, m: float, labels: NDArray[np.int16], memberships: Floats | None) -> None:
        """Settle the beliefs afresh, and fill the results, which have the image's grid."""
        if self.potts.diffusion:
            self._diffuse(self.potts.diffusion)
        self.beliefs[:] = 0
        self.relax(5, min(self.potts.coupling, FIRST_COUPLING))
        self.relax(20, self.potts.coupling)
        _, height, width = self.image.grid
        z, y = np.indices(self.pixels.shape[:2], np.intp).reshape(2, -1)
        corner = [box.start for box in self.image.box]
        starts = ((z + corner[0]) * height + y + corner[1]) * width + corner[2]
        binding.assign(self, self.potts.coupling, m, starts, labels, memberships)


def _gaps(centers: Floats) -> Floats:
    return np.linalg.norm(centers[:, None] - centers, axis=2)


def nearest_gaps(centers: Floats) -> Floats:
    return _gaps(centers).min(axis=1, where=~np.eye(len(centers), dtype=bool), initial=np.inf)


def fit_classes(rows: Floats, fit: Fit, deviation: float) -> Clustering:
    """Noise can split a large class, such as the background. Classes then get equal weights."""
    clustering = fit(rows)
    are_twins = _gaps(clustering.centers) < TWINS * deviation
    if are_twins.sum() <= len(are_twins):
        return clustering
    labels = clustering.predict(rows)
    sizes = (are_twins * np.bincount(labels, minlength=len(are_twins))).sum(axis=1)
    return fit(rows, sample_weight=1 / sizes[labels])


def _first_guess(patches: Patches, rows: Floats, clustering: Clustering) -> Potts | None:
    """None if the image has no noise to speak of."""
    negligible = NEGLIGIBLE_NOISE * nearest_gaps(clustering.centers).min()
    if not patches.has_impulses and patches.deviation < negligible:
        return None
    deviation = max(patches.deviation, negligible)
    extremes, extreme_cap, cap = np.array([patches.low, patches.high]), math.inf, math.inf
    if patches.extreme_share:  # Patches see only some impulses as such.
        extreme_cap = math.log1p(0.8 / patches.extreme_share)
    else:
        extremes[:] = np.nan
    if patches.impulse_share:  # Shading within a class must not pass for an impulse.
        spread = np.quantile(clustering.distances(rows).min(axis=1), 0.8)
        deviation = max(deviation, float(spread) / math.sqrt(rows.shape[1]))
        cap = math.log1p(0.3 / deviation / patches.impulse_share)
    origin = patches.in_image_units(np.median(clustering.centers, axis=0))
    return Potts(origin, deviation * patches.units, extremes, extreme_cap, cap, FIRST_COUPLING)


def fit_field(
    image: Image,
    patches: Patches,
    fit: Fit,
    n_clusters: int,
    strength: float,
    n_threads: int | None,
) -> tuple[Field, Floats, Clustering] | None:
    """The field with its centres and their fit, or None if the image needs no spatial term."""
    if n_clusters == 1 or not (patches.deviation or patches.has_impulses):
        return None
    rows = patches.smoothed()
    if not has_distinct(rows, n_clusters):
        return None
    clustering = fit_classes(rows, fit, patches.deviation)
    potts = _first_guess(patches, rows, clustering)
    if potts is None:
        return None

    centers = by_intensity(patches.in_image_units(clustering.centers))
    field = Field(image, potts, centers, n_threads)
    z, y, x = patches.places
    for _round in range(6):
        field.relax(3, strength * FIRST_COUPLING)
        labels = field.beliefs[z, y, :, x].argmax(axis=-1)
        rows = patches.smoothed(labels == labels[0])
        if not has_distinct(rows, n_clusters):
            break
        clustering = fit_classes(rows, fit, patches.deviation)
        before, centers = centers, by_intensity(patches.in_image_units(clustering.centers))
        field.move_centers(centers)
        if (np.abs(centers - before) < 0.1 * potts.deviations).all():
            break
        field.beliefs[:] = 0

    contrasts = math.sqrt(2) * nearest_gaps(field.centers.astype(np.float64))
    limit = max(COUPLING_PER_CONTRAST * float(np.median(contrasts)), FIRST_COUPLING)
    lines = z[0] * field.pixels.shape[1] + y[0]
    lines = np.unique(lines[:: max(len(lines) * field.width // JUDGED_PIXELS, 1)])
    coupling = 0.0
    for _round in range(4):
        last, coupling = coupling, strength * min(field.likeliest_coupling(lines), limit)
        if coupling == last:
            break
        field.relax(3, coupling)

    # In heavy noise, a voxel's 26 neighbours outvote it and wear thin layers away. Salt and
    # pepper must keep their values to be known.
    diffusion = float(np.interp(contrasts.min(), FAINT_CONTRASTS, (MOST_DIFFUSION, 0)))
    is_diffused = field.taps.all() and not patches.extreme_share
    field.potts = replace(potts, coupling=coupling, diffusion=diffusion if is_diffused else 0.0)
    return field, centers, clustering
