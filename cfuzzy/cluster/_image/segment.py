"""Segmentation of images and volumes by fuzzy c-means."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cfuzzy._arrays import Floats, check_fits_memory
from cfuzzy._options import flag, real_number, whole_number
from cfuzzy.cluster._cmeans import fcm_quietly
from cfuzzy.cluster._fitting import ConvergenceWarning, MergedCentersWarning, NoStructureWarning
from cfuzzy.cluster._image.image import Image, open_image
from cfuzzy.cluster._image.patches import Patches
from cfuzzy.cluster._image.potts import Field, Potts, fit_field
from cfuzzy.cluster._image.shading import Reference, Shading, unshaded
from cfuzzy.cluster._image.values import Fit, assign_by_values, by_intensity, fit_values
from cfuzzy.cluster._result import Clustering
from cfuzzy.cluster._settings import seed_from


@dataclass(frozen=True)
class Learned:
    """All that `predict` needs beside the m in use."""

    centers: Floats  # (c, channels), unrounded
    potts: Potts | None
    channel_axis: int | None
    seed: int
    m: float | Literal["auto"]  # as given
    reference: Reference | None  # with shading


@dataclass(frozen=True, eq=False, repr=False)
class Segmentation:
    """The result of `segment`. Classes are numbered from dark to bright.

    Attributes
    ----------
    labels : ndarray of int16
        Each pixel's class, in the image's shape less its channels; -1 outside the mask.
    memberships : ndarray or None
        That shape with a last axis of classes; 0 outside the mask.
    centers : ndarray of shape (c,), or (c, channels) with a channel axis
        The classes' values, without shading.
    m : float
        The fuzzifier in use.
    noise_level : float or None
        The noise's estimated standard deviation, as a root mean square over the channels. None
        with ``spatial=0``.
    noise_levels : ndarray of shape (channels,) or None
        The same for each channel.
    shading : ndarray or None
        With ``shading=True``, the field that multiplies the image, in the shape of `labels`.
    spacing : tuple or None
        The pixels' size, as given.

    Examples
    --------
    >>> cf.segment([[10, 10, 90], [10, 90, 90]], 2)
    Segmentation: 2×3 pixels, 2 classes, m=2, noise level 0
    centers:
    [10. 90.]
    """

    labels: NDArray[np.int16]
    memberships: Any
    centers: Floats
    m: float
    noise_level: float | None
    noise_levels: Floats | None = None
    shading: Floats | None = None
    spacing: tuple[float, ...] | None = None
    _learned: Learned | None = None

    @property
    def n_clusters(self) -> int:
        """The number of classes.

        Examples
        --------
        >>> cf.segment(np.kron(np.eye(2), np.ones((8, 8))), 2).n_clusters
        2
        """
        return len(self.centers)

    def predict(
        self,
        image: ArrayLike,
        mask: ArrayLike | None = None,
        *,
        spacing: Sequence[float] | None = None,
        memberships: bool = True,
        n_threads: int | None = None,
    ) -> "Segmentation":
        """Segment another image, such as the next tile, into these same classes.

        The centres, the noise and the neighbours' weight stay as they are, so the image need not
        hold every class. With ``shading=True``, it gets a field of its own, which also takes up
        any difference in gain.

        Parameters
        ----------
        image : array_like
            Of any size, with the same channels.
        mask : array_like, optional
            The pixels to use.
        spacing : sequence of float, optional
            By default, the spacing that `segment` had.
        memberships, n_threads
            As in `segment`.

        Returns
        -------
        Segmentation

        Examples
        --------
        >>> cf.segment([[10, 10, 90], [10, 90, 90]], 2).predict([[85, 95], [80, 20]]).labels
        array([[1, 1],
               [1, 0]], dtype=int16)
        """
        learned = self._learned
        if learned is None:
            raise ValueError(
                "This segmentation was saved by cfuzzy 0.1, which did not keep what predict "
                "needs. Call segment on its image again."
            )
        spacing = self.spacing if spacing is None else spacing
        opened = open_image(image, mask, learned.channel_axis, spacing)
        if opened.values.shape[-1] != learned.centers.shape[1]:
            raise ValueError(
                f"image must have the segmentation's {learned.centers.shape[1]} channels along "
                f"axis {learned.channel_axis}, but has {opened.values.shape[-1]}."
            )
        labels, degrees = _empty_results(opened, self.n_clusters, memberships)
        gains = None
        if learned.reference is not None:
            patches = Patches(opened, self.n_clusters, learned.seed)
            fit = _quiet_fit(self.n_clusters, learned.m, learned.seed, n_threads)
            gains = Shading(opened, patches).match(fit, learned.centers, learned.reference)
            opened = unshaded(opened, gains)
        if learned.potts is None:
            assign_by_values(opened, learned.centers, self.m, labels, degrees, n_threads)
        else:
            Field(opened, learned.potts, learned.centers, n_threads).assign(self.m, labels, degrees)
        return replace(
            self, labels=labels, memberships=degrees, shading=gains, spacing=opened.sizes
        )

    def __repr__(self) -> str:
        size = "×".join(map(str, self.labels.shape))
        notes = "" if self.noise_level is None else f", noise level {self.noise_level:.3g}"
        if self.shading is not None:
            gains = self.shading[self.labels >= 0]
            notes += f", shading from {gains.min():.2f} to {gains.max():.2f}"
        centers = np.array2string(self.centers, precision=4, threshold=200)
        return (
            f"Segmentation: {size} pixels, {self.n_clusters} classes, m={self.m:g}{notes}\n"
            f"centers:\n{centers}"
        )


def _quiet_fit(n_clusters: int, m: Any, seed: int, n_threads: int | None) -> Fit:
    options: dict[str, Any] = {"memberships": False, "random_state": seed, "n_threads": n_threads}
    return partial(fcm_quietly, n_clusters=n_clusters, m=m, **options)


def _warn_of_doubts(clustering: Clustering, m: float | str) -> None:
    """Of the many fits, only the last gives the classes. Advice names `segment`'s own arguments."""
    advice = "Ask for fewer classes" + ("." if m == "auto" else ', or use m="auto".')
    if not clustering.converged:
        message = f"The classes' centres had not settled at iteration {clustering.n_iter}. {advice}"
        warnings.warn(message, ConvergenceWarning, 3)
    if clustering._structureless:
        message = (
            "The image may have no distinct classes: their centres describe its values no better "
            "than they would uniform noise."
        )
        warnings.warn(message, NoStructureWarning, 3)
    if clustering.n_merged:
        message = (
            f"{clustering.n_merged} of the {clustering.n_clusters} classes have merged with "
            f"another or own no pixels at m={clustering.m:g}. {advice}"
        )
        warnings.warn(message, MergedCentersWarning, 3)


def _empty_results(
    image: Image, n_clusters: int, memberships: bool
) -> tuple[NDArray[np.int16], Floats | None]:
    labels, shape = np.full(image.shape, -1, np.int16), (*image.shape, n_clusters)
    if not flag(memberships, "memberships"):
        return labels, None
    check_fits_memory(shape, image.dtype.itemsize, "memberships", "Pass memberships=False.")
    return labels, np.zeros(shape, image.dtype)


def segment(
    image: ArrayLike,
    n_clusters: int,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    *,
    shading: bool = False,
    spacing: Sequence[float] | None = None,
    m: float | Literal["auto"] = "auto",
    spatial: float = 1.0,
    memberships: bool = True,
    random_state: Any = 0,
    n_threads: int | None = None,
) -> Segmentation:
    """Divide an image's pixels into classes of like value, with its noise outvoted by neighbours.

    Parameters
    ----------
    image : array_like
        A 2-D image or 3-D volume, with one more axis if it has channels.
    n_clusters : int
        The number of classes.
    mask : array_like, optional
        True or non-zero for the pixels to use. A masked array's masked pixels are left out.
    channel_axis : int, optional
        The axis of colours, bands or other channels; None for a grey image.
    shading : bool
        Whether to estimate and remove a smooth field that multiplies the image, such as an MRI
        bias field or uneven lighting.
    spacing : sequence of float, optional
        A pixel's size along each axis other than the channels, in any one unit.
    m : float or "auto"
        The fuzzifier, as in `fcm`.
    spatial : float
        The neighbours' weight, as a multiple of what suits the image's noise. 0 gives plain fuzzy
        c-means on the pixels' values.
    memberships : bool
        False gives labels alone.
    random_state : int, Generator or None
        None for a fresh seed.
    n_threads : int, optional
        None for all cores. The result does not depend on it.

    Returns
    -------
    Segmentation

    References
    ----------
    The spatial term draws on Celeux, G., Forbes, F. and Peyrard, N. (2003). EM procedures using
    mean field-like approximations for Markov model-based image segmentation. Pattern Recognition.

    Shading draws on Van Leemput, K., Maes, F., Vandermeulen, D. and Suetens, P. (1999). Automated
    model-based bias field correction of MR images of the brain. IEEE Transactions on Medical
    Imaging, 18, 885-896.

    Examples
    --------
    >>> halves = np.arange(60) // 30 * np.ones((60, 1))
    >>> image = 100 + 50 * halves + np.random.default_rng(0).normal(0, 15, halves.shape)
    >>> result = cf.segment(image, 2)
    >>> result.centers.round(-1), bool((result.labels == halves).mean() > 0.99)
    (array([100., 150.]), True)
    """
    n_clusters = whole_number(n_clusters, "n_clusters", 1, np.iinfo(np.int16).max)
    strength = real_number(
        int(spatial) if isinstance(spatial, bool) else spatial, "spatial", 0, 100
    )
    seed = seed_from(random_state)
    opened = open_image(image, mask, channel_axis, spacing)
    labels, degrees = _empty_results(opened, n_clusters, memberships)
    fit = _quiet_fit(n_clusters, m, seed, n_threads)

    gains = reference = fitted = noise_levels = noise_level = potts = None
    if flag(shading, "shading") or strength:
        patches = Patches(opened, n_clusters, seed)
    if shading:
        gains, reference = Shading(opened, patches).fit(fit)
        opened = unshaded(opened, gains)
    if strength:
        noise_levels = patches.noise_levels
        noise_level = float(np.hypot.reduce(noise_levels / np.sqrt(len(noise_levels))))
        if shading:
            patches = Patches(opened, n_clusters, seed)
        fitted = fit_field(opened, patches, fit, n_clusters, strength, n_threads)
    if fitted is None:
        clustering = fit_values(opened, fit, n_clusters)
        centers = by_intensity(clustering.centers)
        assign_by_values(opened, centers, clustering.m, labels, degrees, n_threads)
    else:
        field, centers, clustering = fitted
        field.assign(clustering.m, labels, degrees)
        potts = field.potts
    _warn_of_doubts(clustering, m)

    learned = Learned(centers, potts, channel_axis, seed, m, reference)
    shown = (centers[:, 0] if channel_axis is None else centers).astype(opened.dtype)
    return Segmentation(
        labels,
        degrees,
        shown,
        clustering.m,
        noise_level,
        noise_levels,
        gains,
        opened.sizes,
        learned,
    )
