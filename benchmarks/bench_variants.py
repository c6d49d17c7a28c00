"""Gaps, noise, typicalities, other metrics and images. Fits are timed per pass unless marked."""

import warnings
from functools import partial

import numpy as np
import skfuzzy
from fcmeans import FCM, FPCM, GG, GK, PCM, FCMedoids
from harness import Case
from real_data import pixel_runs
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


def fcmeans_passes(kind, X, c, **options):
    model = kind(n_clusters=c, max_iter=PASSES, error=1e-9, random_state=0, **options)
    if kind is FCMedoids:
        model.error = 0  # It would stop early, and its constructor refuses 0.
    model.fit(X)


def fcmeans_precomputed(D, c):
    """It takes no matrix, so its rows are row numbers and its distance looks them up."""

    def look_up(rows, others, _):
        block = D[int(rows[0, 0]) : int(rows[-1, 0]) + 1]
        return block if len(others) == len(D) else block[:, others[:, 0].astype(int)]

    fcmeans_passes(FCMedoids, np.arange(len(D), dtype=float)[:, None], c, distance=look_up)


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
        centers = means(X, pulls_of(cdist(X, centers, "sqeuclidean"), 0.25))


def numpy_precomputed(D, medoids):
    for _ in range(PASSES):
        medoids = (pulls_of(D[:, medoids]).T @ D).argmin(axis=1)


def table_cases(X, shape, rng):
    c, start = 8, X[:8] + 0.01
    gappy = X.copy(order="K")
    gappy[rng.random(X.shape) < 0.05] = np.nan

    def case(feature, peers, X=X, stages=1, **options):
        return Case(
            feature, shape, partial(our_passes, X, start, **options), peers, stages * PASSES
        )

    def numpy(function, X):
        return {"NumPy": partial(function, X, start)}

    def fcmeans(kind, **options):
        return {f"fuzzy-c-means {kind.__name__}": partial(fcmeans_passes, kind, X, c, **options)}

    def scikit_fuzzy(metric):
        return {"scikit-fuzzy": partial(skfuzzy_passes, X, c, metric)}

    yield case("variants: plain pass", fcmeans(FCM))
    yield case("missing values", numpy(numpy_missing, gappy), gappy, missing="ignore")
    yield case("noise cluster", numpy(numpy_noise, X), noise=0.5)
    yield case("pcm", fcmeans(PCM), stages=2, method="pcm")
    # No peer has PFCM. Its forerunner FPCM has no fuzzy stage, so it runs twice.
    peers = {"fuzzy-c-means FPCM": lambda: [fcmeans_passes(FPCM, X, c) for _ in range(2)]}
    yield case("pfcm", peers, stages=2, method="pfcm")
    yield case("medoids", fcmeans(FCMedoids), method="medoids")
    yield case("mahalanobis", fcmeans(GK), metric="mahalanobis")
    yield case("gath-geva", fcmeans(GG), stages=2, metric="gath-geva")
    # The peers take means under any metric, which is less work than medians and is not optimal.
    peers = scikit_fuzzy("cityblock") | fcmeans(FCM, distance="minkowski")
    yield case("manhattan", peers, metric="manhattan")
    yield case("cosine", scikit_fuzzy("cosine") | fcmeans(FCM, distance="cosine"), metric="cosine")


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
    is_quick = len(shape) == 2 and image.size < 2e6  # The peer takes minutes on more.
    peers = {"scikit-fuzzy": partial(skfuzzy_segment, image)} if is_quick else {}
    yield Case("segment, spatial=0", name, partial(cf.segment, image, 4, spatial=0), peers)
    yield Case("segment", name, partial(cf.segment, image, 4), peers)


def cases(size, rng):
    n = ROWS[size]
    X = pixel_runs(rng, n, 8)
    yield from table_cases(X, f"{n:,}×8, c=8", rng)
    if size != "large":
        yield from table_cases(np.asfortranarray(X, "f4"), f"{n:,}×8, c=8, float32, F order", rng)
    yield from result_cases(X, f"{n:,}×8, c=8")
    D, medoids = cdist(X[: MATRIX_ROWS[size]], X[: MATRIX_ROWS[size]]), np.arange(8)
    ours = partial(our_passes, D, medoids, metric="precomputed")
    peers = {
        "fuzzy-c-means FCMedoids": partial(fcmeans_precomputed, np.sqrt(D), 8),
        "NumPy": partial(numpy_precomputed, D, medoids),
    }
    yield Case("precomputed", f"{len(D):,}×{len(D):,}, c=8", ours, peers, PASSES)
    for shape in IMAGES[size]:
        yield from image_cases(shape, rng)
