"""What the neighbourhoods of some of an image's pixels say about its noise and its classes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfuzzy._arrays import Floats

MOST_PATCHES = 20_000
MOST_VALUES = 8_000_000
QUARTILE = 0.6745  # of a normal variable, in deviations
SMOOTHED = 1.2  # differences at two pixels apart, over those at one, in noise that was smoothed
FAR = 4.0  # noise levels, between values that noise does not explain
LEAST_NOISY_SHARE = 0.02  # of the patches; fewer are the corners of a clean image
LEAST_IMPULSE_SHARE = 0.002  # of the pixels; rarer lone pixels are taken as real
LEAST_IMPULSES = 8

Flags = NDArray[np.bool_]


def _deviation(differences: Floats) -> float:
    """Of one value's noise, from differences of two. The large ones are edges, and are trimmed."""
    sizes = np.abs(differences[~np.isnan(differences)])
    deviation = np.median(sizes) / QUARTILE if sizes.size else 0
    if deviation == 0:
        return 0.0
    for _ in range(4):
        # Trimming a normal variable at 2.5 deviations leaves 0.955 of its deviation.
        kept = sizes[sizes <= 2.5 * deviation] / deviation
        deviation *= np.sqrt(np.mean(kept**2)) / 0.955
    return float(deviation / np.sqrt(2))


def _impulse_share(odd: Flags, lone: Flags, quiet: Flags) -> float:
    """How often a pixel is odd where its nearest neighbours are not; 0 if few stand alone."""
    if (lone & quiet).sum() < max(LEAST_IMPULSES, LEAST_IMPULSE_SHARE * quiet.sum()):
        return 0.0
    calm = ~odd[:, 1:9].any(axis=1)
    return float((odd[:, 0][calm].sum() + 1) / (calm.sum() + 2))


class Patches:
    """The 5×5 or 3×3×3 pixels around each of a sample, nearest first.

    Attributes:
        values: (channels, patch size, patches), from 0 to 2; NaN outside the image or mask.
        low, high, unit: A value x of the image is (x - low) / unit there.
        noise_level: The deviation of the noise that every pixel has, in the units of `values`.
        extreme_share: The share of pixels that are salt or pepper.
        impulse_share: The share of other pixels that are unlike all their neighbours.
        has_impulses: Whether any values were dropped as such.
    """

    def __init__(self, volume: NDArray[Any], mask: Flags | None, seed: int) -> None:
        """`volume` is (depth, height, width, channels)."""
        inside = self._place(volume.shape, mask, seed)
        values = np.moveaxis(volume[self.places], -1, 0).astype(np.float64, order="C")
        values[:, ~inside] = np.nan
        self.low, self.high = np.nanmin(values, axis=(1, 2)), np.nanmax(values, axis=(1, 2))
        self.unit = float((self.high / 2 - self.low / 2).max()) or 1.0
        self.values = values / self.unit - (self.low / self.unit)[:, None, None]
        is_extreme = (values == self.low[:, None, None]) | (values == self.high[:, None, None])
        middle = (inside.sum(axis=0) // 2)[None, None]
        ordered = np.sort(self.values, axis=1)
        medians = np.take_along_axis(ordered, middle, axis=1)
        deviations = np.abs(self.values - medians)
        run = max(len(inside) // 4, 1)
        is_flat = (ordered[:, run:] == ordered[:, :-run]).any(axis=1)
        self.noise_level = self._noise_level(is_extreme, is_flat, deviations)
        self._drop_impulses(is_extreme, deviations, np.ptp(medians, axis=2))

    def _place(self, shape: tuple[int, ...], mask: Flags | None, seed: int) -> Flags:
        """Choose the pixels, and return which of them exist."""
        reach = [min(size - 1, 1 if shape[0] > 1 else 2) for size in shape[:3]]
        offsets = np.mgrid[tuple(slice(-r, r + 1) for r in reach)].reshape(3, -1)
        offsets = offsets[:, np.argsort((offsets**2).sum(axis=0), kind="stable")]
        self.n_touching = int((np.abs(offsets).max(axis=0) == 1).sum())
        self.n_beside = int((np.abs(offsets).sum(axis=0) == 1).sum())
        n_pixels = int(np.prod(shape[:3]) if mask is None else np.count_nonzero(mask))
        count = min(n_pixels, MOST_PATCHES, max(MOST_VALUES // offsets.shape[1] // shape[3], 1000))
        picks = np.sort(np.random.default_rng(seed).choice(n_pixels, count, replace=False))
        if mask is not None:
            picks = np.flatnonzero(mask)[picks]
        places = np.array(np.unravel_index(picks, shape[:3]))[:, None] + offsets[:, :, None]
        clipped = np.clip(places, 0, np.array(shape[:3])[:, None, None] - 1)
        self.places = tuple(clipped)
        inside = (places == clipped).all(axis=0)
        return inside if mask is None else inside & mask[self.places]

    def _noise_level(self, is_extreme: Flags, is_flat: Flags, deviations: Floats) -> float:
        """Flat patches are left out: a blanked background says nothing of the noise elsewhere."""
        variances, spreads = [], []
        for values, extreme, noisy, sizes in zip(
            self.values, is_extreme, ~is_flat, deviations, strict=True
        ):
            counts = (sizes >= 0).sum(axis=0)
            deviation = 0.0
            if noisy.mean() >= LEAST_NOISY_SHARE:
                near = np.where(extreme, np.nan, values)[: 1 + self.n_beside, noisy]
                # Texture passes for noise, but is not everywhere. Under noise alone, a tenth of
                # patches have a median deviation below 0.47 noise levels.
                middles = np.sort(sizes, axis=0)[counts // 2, np.arange(len(counts))]
                ceiling = 1.5 * float(np.quantile(middles[noisy], 0.1)) / 0.47
                deviation = _deviation(near[1:] - near[0])
                across = _deviation(near[1:] - near[:0:-1])  # opposite neighbours
                if across > SMOOTHED * deviation:
                    deviation = across
                deviation = min(deviation, ceiling)
            variances.append(deviation**2)
            spreads.append(values[0].var() + 1e-300)
        return float(np.sqrt(np.average(variances, weights=spreads)))

    def _drop_impulses(self, is_extreme: Flags, deviations: Floats, spans: Floats) -> None:
        values, tolerance = self.values, FAR * self.noise_level
        gaps = np.abs(values[:, 1 : 1 + self.n_touching] - values[:, :1])
        # A pixel on a slope or in a texture is unlike its neighbours, but so are they.
        quiet = (deviations > tolerance / 2).sum(axis=1) <= 0.25 * values.shape[1]
        stray = is_extreme & (deviations > tolerance / 2)
        lone = stray[:, 0] & (deviations[:, 0] > 0.75 * tolerance) & ~(gaps == 0).any(axis=1)
        self.extreme_share = _impulse_share(stray, lone, quiet)
        far = ~is_extreme & (deviations > tolerance)
        lone = far[:, 0] & ~(gaps <= deviations[:, :1] / 4).any(axis=1)
        self.impulse_share = _impulse_share(far, lone, quiet)
        # However rare, hot pixels would capture a centre. Only a clean image can vouch for them.
        hot = deviations[:, 0] > np.maximum(spans, 2 * tolerance)
        hot = (hot & ~(gaps <= deviations[:, :1] / 4).any(axis=1)).any(axis=0) & (tolerance > 0)
        self.has_impulses = bool(self.extreme_share or self.impulse_share or hot.any())
        values[:, 0, hot] = np.nan
        if self.extreme_share:
            values[stray] = np.nan
        if self.impulse_share:
            values[:, 0, lone.any(axis=0)] = np.nan

    def smoothed(self, labels: NDArray[np.intp] | None = None) -> Floats:
        """Rows to cluster: each pixel's mean with those near it in value, and alike in label."""
        values = self.values
        squares = np.nansum((values - values[:, :1]) ** 2, axis=0)
        alike = squares <= 2 * (self.noise_level * (2 + np.sqrt(len(values)))) ** 2
        if labels is not None:
            alike &= labels == labels[0]
        alike = alike & ~np.isnan(values)
        whole = alike[:, 0].all(axis=0)
        sums = np.where(alike, values, 0).sum(axis=1)
        return (sums[:, whole] / alike.sum(axis=1)[:, whole]).T
