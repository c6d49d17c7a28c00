"""A smooth field that multiplies the image, such as an MRI bias field or uneven lighting.

The field's logarithm is a polynomial, fitted in turn with the classes, one more degree at a time.
A second pass leans on the classes of middling brightness, which have mixed pixels on both sides.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.polynomial.legendre import legvander
from numpy.typing import NDArray

from cfuzzy._arrays import Floats
from cfuzzy.cluster._image.image import Image
from cfuzzy.cluster._image.patches import Patches
from cfuzzy.cluster._image.potts import fit_classes, nearest_gaps
from cfuzzy.cluster._image.values import Fit, by_intensity, has_distinct

DEGREE = 4
STEPS = 12  # in each round
MOST_ROUNDS = 8  # at each degree; another follows while the classes' spread falls by a tenth
# Both in units of that spread, which is the median distance of a pixel from its centre:
WIDTH = 0.4  # of the kernel that weighs pixels
OWN_VARIATION = 0.75  # the size of a field that the classes' own variation may feign
OUTER_WEIGHT = 0.15  # of the darkest and the brightest class, in the second pass
STRIDE = 1.9  # Reweighted steps fall short; any multiple under 2 still descends.
SAME_CLASS = 0.1  # of the gap to the next class: how far two images' centres may differ


@dataclass(frozen=True)
class Reference:
    """What the fitted image's sample was like, in the image's units."""

    classes: Floats | None  # their centres, without shading
    brightness: float  # its mean


class Polynomials:
    """Polynomials of position that are orthonormal over a weighted sample, by rising degree."""

    def __init__(self, image: Image, places: list[NDArray[np.intp]], shares: Floats) -> None:
        sizes = image.values.shape[:3]
        self.axes = [
            legvander((np.arange(whole) - box.start) * (2 / max(size - 1, 1)) - 1, DEGREE)
            for whole, box, size in zip(image.grid, image.box, sizes, strict=True)
        ]
        powers = itertools.product(*(range(min(size, DEGREE + 1)) for size in sizes))
        self.powers = np.array(sorted((p for p in powers if sum(p) <= DEGREE), key=sum)).T
        self.degrees = self.powers.sum(axis=0)
        terms = np.ones((len(self.degrees), len(places[0])))
        for axis, box, place, power in zip(self.axes, image.box, places, self.powers, strict=True):
            terms *= axis[box][place].T[power]
        gram = (terms * shares) @ terms.T + 1e-9 * np.eye(len(terms))
        self.mixing = np.linalg.inv(np.linalg.cholesky(gram))
        self.terms = self.mixing @ terms

    def on_grid(self, coefficients: Floats, dtype: np.dtype[np.floating]) -> Floats:
        cube = np.zeros((DEGREE + 1,) * 3)
        cube[tuple(self.powers)] = coefficients @ self.mixing
        depth, height, width = self.axes
        lines = np.einsum("zi,yj,ijk->zyk", depth, height, cube, optimize=True)
        return lines.astype(dtype) @ width.T.astype(dtype)


def unshaded(image: Image, field: Floats) -> Image:
    with np.errstate(over="ignore"):  # Values outside the mask may be anything.
        return replace(image, values=image.values / field.reshape(image.grid)[image.box][..., None])


class Shading:
    """A sample of an image's pixels, and the fields that can be fitted to it."""

    def __init__(self, image: Image, patches: Patches) -> None:
        self.image, self.patches = image, patches
        self.rows = patches.denoised() + patches.low / patches.units
        brightness = self.rows.sum(axis=1)
        if brightness.sum() < 0.5 * np.abs(brightness).sum():
            raise ValueError(
                "shading=True needs values in which 0 means no signal, but much of the image is "
                "below 0. Pass the values as they were before any shift or standardising."
            )
        # A nearly black pixel shows little of the field, and a blank background nothing.
        self.shares = np.clip(4 * brightness / (brightness.mean() or 1), 1e-3, 1) ** 2
        self.shares /= self.shares.sum()
        places = [place[0, patches.is_whole] for place in patches.places]
        self.polynomials = Polynomials(image, places, self.shares)
        self.brightness = float((self.rows * patches.units).mean())

    def fit(self, fit: Fit) -> tuple[Floats, Reference]:
        """The field that suits the classes found with it. Its geometric mean is 1."""
        coefficients, classes = self._search(fit)
        return self._field(coefficients), Reference(classes, self.brightness)

    def match(self, fit: Fit, centers: Floats, reference: Reference) -> Floats:
        """The field that suits known centres.

        Where classes overlap, many fields fit about as well, and each way of searching ends at
        another. So the search is that of `fit`, unless it shows that the image has other classes.
        """
        coefficients, classes = self._search(fit)
        if gain := _gain_between(classes, reference.classes):
            coefficients[0] = np.log(gain)
        else:
            coefficients = self._search_around(centers, reference.brightness)
        return self._field(coefficients)

    def _search(self, fit: Fit) -> tuple[Floats, Floats | None]:
        """The field's coefficients, and the classes under it unless the values are too few."""

        def find_centers(rows: Floats) -> Floats:
            return fit_classes(rows, fit, self.patches.deviation).centers

        if not has_distinct(self.rows, self.patches.n_clusters):
            return np.zeros(len(self.polynomials.terms)), None
        coefficients = self._coefficients(self.rows, find_centers, centers_move=True)
        coefficients[0] = 0
        classes = find_centers(self._corrected(coefficients)) * self.patches.units
        return coefficients, by_intensity(classes)

    def _corrected(self, coefficients: Floats) -> Floats:
        return self.rows / np.exp(coefficients @ self.polynomials.terms)[:, None]

    def _search_around(self, centers: Floats, brightness: float) -> Floats:
        """The coefficients that suit fixed centres, from an image of that mean brightness.

        Another tile has the same gain as that image, and another scan the same mean. Both are
        tried, and the second must fit clearly better, since a tile of one class fits any gain.
        """
        centers = centers / self.patches.units
        gains = [1.0, self.brightness / brightness] if min(self.brightness, brightness) > 0 else [1]
        best: Floats = np.zeros(len(self.polynomials.terms))
        least = np.inf
        for gain in gains:
            coefficients = self._coefficients(self.rows / gain, lambda _: centers, False)
            coefficients[0] += np.log(gain)
            corrected = self._corrected(coefficients)
            errors = corrected - centers[_nearest(corrected, centers)]
            misfit = float(np.linalg.norm(errors) / (np.linalg.norm(corrected) or 1))
            if misfit < 0.97 * least - 1e-6:
                best, least = coefficients, misfit
        return best

    def _coefficients(
        self, rows: Floats, find_centers: Callable[[Floats], Floats], centers_move: bool
    ) -> Floats:
        terms, degrees = self.polynomials.terms, self.polynomials.degrees
        logs: Floats = np.zeros(len(rows))
        spread = np.inf
        for degree in range(1, DEGREE + 1):
            for _round in range(MOST_ROUNDS):
                before, centers = spread, find_centers(rows / np.exp(logs)[:, None])
                logs, spread = _descend(rows, logs, centers, terms[degrees <= degree], centers_move)
                if spread > 0.9 * before or spread < 1e-4:
                    break

        # The brightest class is dimmer wherever it is thin, and the darkest brighter, which the
        # first pass takes for shading. A wide kernel lets the other classes undo that.
        for degree in range(1, DEGREE + 1):
            width = WIDTH * DEGREE / degree
            logs, spread = _descend(
                rows, logs, centers, terms[degrees <= degree], centers_move, width, OUTER_WEIGHT
            )

        # Classes vary from place to place too. Each degree's part of the field fades out as its
        # size falls to what that could feign, so an image without shading is left alone.
        coefficients = terms @ (self.shares * logs)
        sizes = np.sqrt(np.bincount(degrees, coefficients**2))
        feigned = OWN_VARIATION * spread + 1e-9
        coefficients[1:] *= 1 - (feigned / np.maximum(sizes, feigned))[degrees[1:]] ** 6
        return coefficients

    def _field(self, coefficients: Floats) -> Floats:
        logs = (coefficients @ self.polynomials.terms)[self.shares > self.shares.max() / 100]
        margin = 0.1 * np.ptp(logs)  # Far from the sample, a polynomial runs wild.
        field = self.polynomials.on_grid(coefficients, self.image.dtype)
        np.clip(field, float(logs.min() - margin), float(logs.max() + margin), out=field)
        return np.exp(field, out=field).reshape(self.image.shape)


def _gain_between(found: Floats | None, known: Floats | None) -> float | None:
    """The factor that turns the known classes into those found, if there is one."""
    if found is None or known is None or not known.any():
        return None
    found, known = found / np.abs(known).max(), known / np.abs(known).max()
    gain = float((found * known).sum() / (known * known).sum())
    errors = np.linalg.norm(found - gain * known, axis=1)
    return gain if gain > 0 and (errors <= SAME_CLASS * gain * nearest_gaps(known)).all() else None


def _nearest(rows: Floats, centers: Floats) -> NDArray[np.intp]:
    return ((centers**2).sum(axis=1) / 2 - rows @ centers.T).argmin(axis=1)


def _descend(
    rows: Floats,
    logs: Floats,
    centers: Floats,
    terms: Floats,
    centers_move: bool,
    width: float = WIDTH,
    outer_weight: float = 1.0,
) -> tuple[Floats, float]:
    """Fit the log field by reweighted least squares. Returns it, and the classes' relative spread.

    A pixel's weight is a narrow Gaussian of its distance from the nearest centre, so pixels that
    are part one class and part another have little say.
    """
    centers = centers.astype(np.float64)
    class_weights = np.ones(len(centers))
    class_weights[np.linalg.norm(centers, axis=1).argsort()[[0, -1]]] = outer_weight
    for step in range(STEPS):
        corrected = rows / np.exp(logs)[:, None]
        labels = _nearest(corrected, centers)
        distances = np.linalg.norm(corrected - centers[labels], axis=1)
        # A class at 0, such as a blank background, is the same under any field.
        lengths = (centers**2).sum(axis=1)[labels] + 1e-300
        spread = _weighted_median(distances[::4], lengths[::4]) + 1e-9 * lengths.max() ** 0.5
        weights = np.exp(-(np.minimum(distances / (width * spread), 10) ** 2) / 2)
        if centers_move:
            totals = np.bincount(labels, weights, len(centers))
            for center, column in zip(centers.T, corrected.T, strict=True):
                sums = np.bincount(labels, weights * column, len(centers))
                np.divide(sums, totals, out=center, where=totals > 0)
        nearest = centers[labels]
        weights *= class_weights[labels]
        if step % 4 == 0:
            gram = (terms * (weights * lengths)) @ terms.T
            inverse = np.linalg.pinv(gram + 1e-3 * gram[0, 0] * np.eye(len(gram)), hermitian=True)
        pulls = weights * ((corrected - nearest) * nearest).sum(axis=1)
        logs = np.clip(logs + STRIDE * (inverse @ (terms @ pulls)) @ terms, -5, 5)
        if centers_move:
            centers *= np.exp(logs.mean())
            logs -= logs.mean()
    return logs, spread / np.sqrt(lengths @ lengths / lengths.sum() + 1e-300)


def _weighted_median(values: Floats, weights: Floats) -> float:
    order = values.argsort()
    return float(values[order[weights[order].cumsum().searchsorted(weights.sum() / 2)]])
