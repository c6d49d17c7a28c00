"""Spatial regularisation: a pixel weighs its own value against its neighbours' classes."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfuzzy._arrays import Floats, check_fits_memory
from cfuzzy._core.image import binding
from cfuzzy.cluster._image.patches import Patches

COUPLINGS = 3.2 * 1.25 ** np.arange(9)
FIRST_COUPLING = 5.0
# In heavy noise, errors form clumps that predict one another, and strong coupling keeps them.
COUPLING_PER_CONTRAST = 3.5
FAINT_CONTRASTS = (2.0, 2.7)  # in noise levels: diffusion is full below, and absent above
MOST_DIFFUSION = 0.11  # of the difference between two voxels
GAIN = 4  # in a voxel's weight, for each unit of that share
LARGEST_STEP = 2.0  # in the kernels' units; larger differences are edges
JUDGED_PIXELS = 30_000
SETTLED = 1e-4  # mean squared change of a pixel's beliefs
LARGEST_VALUE = 1e15  # Its square fits a float32.


def center_gaps(centers: Floats) -> Floats:
    return np.linalg.norm(centers[:, None] - centers, axis=2)


def nearest_gaps(centers: Floats) -> Floats:
    return np.sort(center_gaps(centers), axis=1)[:, 1]


class Field:
    """An image and its pixels' beliefs, as the kernels take them. Centres are in patch units."""

    def __init__(
        self,
        volume: NDArray[Any],
        mask: NDArray[np.bool_] | None,
        patches: Patches,
        centers: Floats,
        deviation: float,
        strength: float,
        n_threads: int | None,
    ) -> None:
        depth, height, self.width, n_channels = volume.shape
        stride = -(-self.width // binding.LINE_MULTIPLE) * binding.LINE_MULTIPLE
        self.patches, self.n_threads = patches, n_threads
        self.n_inside = volume[..., 0].size if mask is None else np.count_nonzero(mask)
        self.scale = 1 / (math.sqrt(2) * deviation)
        self.origin = np.median(centers, axis=0)
        self.strength, self.coupling = strength, strength * FIRST_COUPLING
        # Caps are the log-odds against an impulse. Patches see only some impulses as such.
        self.extreme_cap = self.cap = math.inf
        if patches.extreme_share:
            self.extreme_cap = math.log1p(0.8 / patches.extreme_share)
        if patches.impulse_share:
            self.cap = math.log1p(0.3 / deviation / patches.impulse_share)
        self.extremes = np.full((n_channels, 2), np.nan, np.float32)
        if patches.extreme_share:
            self.extremes.T[:] = self._scaled(np.array([patches.low, patches.high]))

        shape = (depth, height, len(centers), stride)
        check_fits_memory(shape, 4, "The spatial term's beliefs", "Pass spatial=0.")
        self.beliefs = np.zeros(shape, np.float32)
        self.pixels = np.full((depth, height, n_channels, stride), np.nan, np.float32)
        pixels = np.moveaxis(self.pixels, 2, 3)[:, :, : self.width]
        step = max(2**16 // (self.width * n_channels), 1)
        for z in range(depth):
            for y in range(0, height, step):
                pixels[z, y : y + step] = self._scaled(volume[z, y : y + step])
        if mask is not None:
            np.copyto(pixels, np.nan, where=~mask[..., None])
        self.move_centers(centers)

    def _scaled(self, values: NDArray[Any]) -> Floats:
        with np.errstate(over="ignore"):
            scaled = np.divide(values, self.patches.unit, dtype=np.float64)
            scaled -= self.patches.low / self.patches.unit + self.origin
            scaled *= self.scale
        return np.clip(scaled, -LARGEST_VALUE, LARGEST_VALUE, out=scaled)

    def move_centers(self, centers: Floats) -> None:
        scaled = np.clip((centers - self.origin) * self.scale, -LARGEST_VALUE, LARGEST_VALUE)
        self.centers = np.ascontiguousarray(scaled, np.float32)

    def relax(self, most_sweeps: int) -> None:
        for _ in range(most_sweeps):
            if binding.relax(self) < SETTLED * self.n_inside:
                break

    def fit_coupling(self) -> None:
        """Take the coupling under which neighbours best predict each pixel's value."""
        z, y, _ = self.patches.places
        lines = z[0] * self.pixels.shape[1] + y[0]
        lines = np.unique(lines[:: max(len(lines) * self.width // JUDGED_PIXELS, 1)])
        own, total = np.empty((2, len(self.centers), len(lines) * self.width), np.float32)
        for self.coupling, costs in enumerate([own, total]):
            binding.write_costs(self, costs.T, lines)
        dissent = np.clip(total - own, 0, 1)
        likelihoods = np.exp(np.maximum(own.min(axis=0) - own, -40))
        scores = []
        for coupling in COUPLINGS.tolist():
            priors = np.exp(-coupling * dissent)
            scores.append(np.log((priors * likelihoods).sum(axis=0) / priors.sum(axis=0)).sum())
        contrast = math.sqrt(2) * float(np.median(nearest_gaps(self.centers)))
        limit = max(COUPLING_PER_CONTRAST * contrast, FIRST_COUPLING)
        self.coupling = self.strength * min(COUPLINGS[np.argmax(scores)], limit)

    def diffuse_if_faint(self) -> None:
        """In heavy noise, a voxel's 26 neighbours outvote it and wear thin layers away.

        So each takes a little from the six beside it (Perona and Malik), and then counts for more.
        """
        contrast = math.sqrt(2) * float(nearest_gaps(self.centers).min())
        share = float(np.interp(contrast, FAINT_CONTRASTS, (MOST_DIFFUSION, 0)))
        if len(self.pixels) == 1 or self.patches.extreme_share or not share:
            return  # Salt and pepper must keep their values to be known.
        for axis in (0, 1, 3):
            pixels = np.moveaxis(self.pixels, axis, 0)
            flow = np.diff(pixels, axis=0)
            np.clip(flow, -LARGEST_STEP, LARGEST_STEP, out=flow)
            np.copyto(flow, 0, where=np.isnan(flow))
            flow *= share
            pixels[:-1] += flow
            pixels[1:] -= flow
        gain = 1 + GAIN * share
        self.pixels *= gain
        self.centers *= gain
        self.beliefs[:] = 0
        self.relax(20)

    def patch_labels(self) -> NDArray[np.intp]:
        z, y, x = self.patches.places
        return self.beliefs[z, y, :, x].argmax(axis=-1)

    def write_costs(self, costs: Floats) -> None:
        binding.write_costs(self, costs)
