"""Gaps, noise, typicalities, other metrics and images. Fits are timed per pass unless marked."""

import warnings
from functools import partial

import numpy as np
import skfuzzy
from datasets import blobs
from fcmeans import FCM
from harness import Case
from scipy.spatial.distance import cdist

import cfuzzy as cf

PASSES = 10
ROWS = {"tiny": 600, "usual": 50_000, "large": 500_000}
MATRIX_ROWS = {"tiny": 200, "usual": 2000, "large": 6300}
IMAGES = {
    "tiny": [(60, 80), (16, 16, 16)],
    "usual": [(950, 1260), (118, 118, 118)],
    "large": [(3000, 4000), (256, 256, 256)],
}


def our_passes(X, start, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", cf.ConvergenceWarning)
        return cf.fcm(
            X, len(start), 2, init=start, max_iter=PASSES, tol=0, accelerate=False, **options
        )


def skfuzzy_passes(X, c, metric):
    return skfuzzy.cmeans(X.T, c, 2, 0, PASSES, metric=metric, seed=0)


def fcmeans_passes(X, c, **options):
    FCM(n_clusters=c, max_iter=PASSES, error=1e-9, random_state=0, **options).fit(X)


def pulls_of(distances, noise=np.inf):
    inverse = 1 / (distances + 1e-30)
    return (inverse / (inverse.sum(axis=1, keepdims=True) + 1 / noise)) ** 2


def means(X, pulls):
    return pulls.T @ X / pulls.sum(axis=0)[:, None]


def numpy_missing(X, centers):
    seen, filled = np.isfinite(X).astype(float), np.nan_to_num(X)
    squares = (filled**2).sum(axis=1, keepdims=True)
    for _ in range(PASSES):
        pulls = pulls_of(squares - 2 * filled @ centers.T + seen @ centers.T**2)
        centers = pulls.T @ filled / (pulls.T @ seen)


def numpy_noise(X, centers):
    for _ in range(PASSES):
        centers = means(X, pulls_of(cdist(X, centers, "sqeuclidean"), 36))


def numpy_possibilistic(X, centers, a):
    for _ in range(PASSES):
        distances = cdist(X, centers, "sqeuclidean")
        pulls = pulls_of(distances)
        centers = means(X, pulls)
    reaches = (pulls * distances).sum(axis=0) / pulls.sum(axis=0)
    for _ in range(PASSES):
        distances = cdist(X, centers, "sqeuclidean")
        centers = means(X, (1 + distances / reaches) ** -2 + (a and pulls_of(distances)))


def numpy_shapes(X, centers, n_passes):
    """Gustafson-Kessel; a Gath-Geva pass costs no less."""
    pulls = pulls_of(cdist(X, centers, "sqeuclidean"))
    for _ in range(n_passes):
        distances = []
        for center, pull in zip(means(X, pulls), pulls.T, strict=True):
            gaps = X - center
            covariance = (gaps.T * pull) @ gaps / pull.sum()
            norm = np.linalg.inv(covariance) * np.linalg.det(covariance) ** (1 / X.shape[1])
            distances.append(np.einsum("ij,ij->i", gaps @ norm, gaps))
        pulls = pulls_of(np.transpose(distances))


def numpy_medoids(X, centers):
    for _ in range(PASSES):
        centers = means(X, pulls_of(cdist(X, centers, "sqeuclidean")))
        centers = X[cdist(centers, X, "sqeuclidean").argmin(axis=1)]


def numpy_precomputed(D, medoids):
    for _ in range(PASSES):
        medoids = (pulls_of(D[:, medoids]).T @ D).argmin(axis=1)


def table_cases(X, shape, rng):
    c, start = 8, X[:8] + 0.1
    gappy = X.copy(order="K")
    gappy[rng.random(X.shape) < 0.05] = np.nan

    def case(feature, peers, X=X, stages=1, **options):
        return Case(
            feature, shape, partial(our_passes, X, start, **options), peers, stages * PASSES
        )

    def numpy(function, *arguments, X=X):
        return {"NumPy": partial(function, X, start, *arguments)}

    yield case("variants: plain pass", {"fuzzy-c-means": partial(fcmeans_passes, X, c)})
    yield case("missing values", numpy(numpy_missing, X=gappy), gappy, missing="ignore")
    yield case("noise cluster", numpy(numpy_noise), noise=6)
    yield case("pcm", numpy(numpy_possibilistic, 0), stages=2, method="pcm")
    yield case("pfcm", numpy(numpy_possibilistic, 1), stages=2, method="pfcm")
    yield case("medoids", numpy(numpy_medoids), method="medoids")
    yield case("mahalanobis", numpy(numpy_shapes, PASSES), metric="mahalanobis")
    yield case("gath-geva", numpy(numpy_shapes, 2 * PASSES), stages=2, metric="gath-geva")
    # scikit-fuzzy takes means under any metric, which is less work than medians and is not optimal.
    peers = {"scikit-fuzzy": partial(skfuzzy_passes, X, c, "cityblock")}
    yield case("manhattan", peers, metric="manhattan")
    peers = {
        "scikit-fuzzy": partial(skfuzzy_passes, X, c, "cosine"),
        "fuzzy-c-means": partial(fcmeans_passes, X, c, distance="cosine"),
    }
    yield case("cosine", peers, metric="cosine")


def result_cases(X, shape):
    fit = cf.fcm(X, 8)

    def numpy_scores():
        return cdist(X, fit.centers).min(axis=1) / fit.radius

    def numpy_cores():
        members = [np.flatnonzero(column >= 0.5) for column in fit.memberships.T]
        return [rows[np.argsort(-fit.memberships[rows, k])] for k, rows in enumerate(members)]

    yield Case("outlier_scores", shape, partial(fit.outlier_scores, X), {"NumPy": numpy_scores})
    yield Case("cores", shape, fit.cores, {"NumPy": numpy_cores})
    yield Case('noise="auto", whole fit', shape, partial(cf.fcm, X, 8, noise="auto"))


def skfuzzy_segment(image):
    memberships = skfuzzy.cmeans(image.reshape(1, -1), 4, 2, 0.005, 1000, seed=0)[1]
    return memberships.argmax(axis=0).reshape(image.shape)


def image_cases(shape, rng):
    axes = np.meshgrid(
        *(np.linspace(-1, 1, n, dtype="f4") for n in shape), sparse=True, indexing="ij"
    )
    classes = np.digitize(sum(axis**2 for axis in axes), [0.3, 0.6, 0.9])
    image = (50 + 50 * classes + rng.normal(0, 12, shape)).clip(0, 255).astype(np.uint8)
    name = "×".join(map(str, shape)) + " uint8, c=4"
    peers = {"scikit-fuzzy": partial(skfuzzy_segment, image)} if len(shape) == 2 else {}
    yield Case("segment, spatial=0", name, partial(cf.segment, image, 4, spatial=0), peers)
    yield Case("segment", name, partial(cf.segment, image, 4), peers)


def cases(size, rng):
    n = ROWS[size]
    X = blobs(rng, n, 8, 8)
    yield from table_cases(X, f"{n:,}×8, c=8", rng)
    if size != "large":
        yield from table_cases(np.asfortranarray(X, "f4"), f"{n:,}×8, c=8, float32, F order", rng)
    yield from result_cases(X, f"{n:,}×8, c=8")
    D, medoids = cdist(X[: MATRIX_ROWS[size]], X[: MATRIX_ROWS[size]]), np.arange(8)
    ours = partial(our_passes, D, medoids, metric="precomputed")
    peers = {"NumPy": partial(numpy_precomputed, D, medoids)}
    yield Case("precomputed", f"{len(D):,}×{len(D):,}, c=8", ours, peers, PASSES)
    for shape in IMAGES[size]:
        yield from image_cases(shape, rng)
