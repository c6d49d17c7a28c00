"""What real scans and scenes bring: shading, thick slices, unequal bands, and tiles."""

import pickle

import nibabel
import numpy as np
import pytest
from images.phantoms import blobs, brain, gaussian, rician, vessels
from matplotlib.figure import Figure
from nilearn import datasets
from numpy.testing import assert_allclose, assert_array_equal

import cfuzzy as cf

LEVELS = np.array([40.0, 93, 147, 200])
Y, X = np.mgrid[-1:1:128j, -1:1:128j]
FIELDS = {
    "none": 1 + 0 * X,
    "ramp": 1 + 0.1 * (X + Y),
    "steep": 1 + 0.5 * X,
    "wave": 1 + 0.2 * np.sin(1.5 * X + 1) * np.cos(1.5 * Y),
    "vignette": 0.3 + np.exp(-(X**2) - Y**2),
}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def errors(result, truth):
    return (result.labels != truth)[result.labels >= 0].mean()


@pytest.mark.parametrize("field", FIELDS)
@pytest.mark.parametrize("truth", [blobs(4), 3 - vessels(3)])
def test_shading_is_found_and_removed(truth, field, rng):
    truth, levels = truth - truth.min(), LEVELS[truth.min() :]
    result = cf.segment(gaussian(levels[truth] * FIELDS[field], 4, rng), len(levels), shading=True)
    gain = np.exp(np.log(FIELDS[field]).mean())
    assert errors(result, truth) < 0.002
    assert np.log(result.shading * gain / FIELDS[field]).std() < 0.02
    assert_allclose(result.centers, levels * gain, rtol=0.03)


@pytest.mark.parametrize("spatial", [0, 1])
def test_channels_share_a_field_that_ignores_what_is_masked(spatial, rng):
    truth, mask = blobs(3), np.hypot(X - 0.2, Y) < 0.75
    colours = np.array([[20, 30, 120], [150, 40, 40], [200, 190, 90]])
    image = gaussian(colours[truth] * FIELDS["steep"][..., None], 3, rng).astype(np.float32)
    image[~mask] = 3e38
    result = cf.segment(image, 3, mask, -1, shading=True, spatial=spatial)
    assert errors(result, truth) < 0.002 and "shading from" in repr(result)
    assert result.shading.dtype == np.float32 and np.isfinite(result.shading).all()
    assert np.log(result.shading / FIELDS["steep"])[mask].std() < 0.02


def test_a_blank_background_says_nothing_of_shading(rng):
    truth = brain(4)
    image = np.where(truth, gaussian(LEVELS[truth] * FIELDS["steep"], 4, rng), 0)
    assert errors(cf.segment(image, 4, shading=True), truth) < 0.002


@pytest.mark.parametrize("shape", [(1, 2), (2, 2), (40, 1), (2, 2, 2), (3, 50, 2)])
@pytest.mark.parametrize("n_clusters", [1, 2])
def test_shading_of_tiny_images(shape, n_clusters, rng):
    result = cf.segment(rng.random(shape), n_clusters, shading=True)
    assert (result.shading > 0).all()
    assert_allclose(result.memberships.sum(axis=-1), 1)


def test_a_clean_image_has_no_shading():
    result = cf.segment(50 * brain(4), 4, shading=True)
    assert_array_equal(result.labels, brain(4))
    assert_allclose(result.shading, 1)


@pytest.fixture(scope="module")
def head():
    """The MNI template, in voxels of 2×2×3 mm, and its likeliest tissues."""
    template, grey, white, mask = (
        getattr(datasets, f"load_mni152_{name}")().get_fdata(dtype=np.float32)[::2, ::2, ::3]
        for name in ("template", "gm_template", "wm_template", "brain_mask")
    )
    tissues = np.argmax([1 - grey - white, grey, white], axis=0)
    return 100 * template / template[tissues == 2].mean(), tissues, mask > 0


def test_a_real_brain(head, rng):
    template, tissues, mask = head
    ramp = np.linspace(0.75, 1.25, len(template))[:, None, None]
    options = {"mask": mask, "spacing": (2, 2, 3), "memberships": False}
    flat, shaded = rician(template, 5, rng), rician(template * ramp, 5, rng)
    plain = cf.segment(flat, 3, **options)
    assert plain.noise_level == pytest.approx(5, rel=0.15)
    least = errors(plain, tissues)
    assert errors(cf.segment(flat, 3, shading=True, **options), tissues) < least + 0.005
    assert errors(cf.segment(shaded, 3, shading=True, **options), tissues) < least + 0.03
    assert errors(cf.segment(shaded, 3, **options), tissues) > least + 0.1


@pytest.mark.parametrize("field", ["dim top", "dark middle"])
def test_shading_that_opposes_a_brains_own_variation(head, field, rng):
    template, tissues, mask = head
    x, y, z = np.meshgrid(*(np.linspace(-1, 1, size) for size in mask.shape), indexing="ij")
    shape = -z if field == "dim top" else x**2 + y**2 + z**2
    gains = 0.8 + 0.4 * (shape - shape[mask].min()) / np.ptp(shape[mask])
    options = {"mask": mask, "spacing": (2, 2, 3), "memberships": False}
    least = errors(cf.segment(rician(template, 5, rng), 3, **options), tissues)
    result = cf.segment(rician(template * gains, 5, rng), 3, shading=True, **options)
    assert errors(result, tissues) < least + 0.04


def test_distant_slices_have_no_say(rng):
    truth = np.dstack([np.roll(blobs(3, (64, 64)), 9 * k, axis=k % 2) for k in range(6)])
    image = gaussian(50.0 * truth, 20, rng)
    thick, cubes = (cf.segment(image, 3, spacing=(0.5, 0.5, z)) for z in (2.5, 0.5))
    assert errors(thick, truth) < 0.7 * errors(cubes, truth)
    turned = cf.segment(image.T, 3, spacing=(5, 1, 1))
    assert (thick.labels != turned.labels.T).mean() < 0.005


def test_each_channel_has_its_own_noise_and_units(rng):
    truth, noise = blobs(3), np.array([8, 300, 0])
    image = gaussian(truth[..., None] * [50, 50, 0], noise, rng)
    result = cf.segment(image, 3, channel_axis=-1)
    assert_allclose(result.noise_levels, noise, rtol=0.06)
    assert errors(result, truth) < 0.001
    rescaled = cf.segment(image * [1e6, 1e-3, 1], 3, channel_axis=-1)
    assert_allclose(rescaled.memberships, result.memberships, atol=1e-3)


@pytest.mark.parametrize("level", [1, 2, 10])
def test_noise_in_whole_numbers(level, rng):
    image = gaussian(LEVELS[blobs(4)], level, rng).round().astype(np.uint8)
    assert cf.segment(image, 4).noise_level == pytest.approx(level, rel=0.1)


@pytest.mark.parametrize("c", [2, 3, 5, 9])
@pytest.mark.parametrize("block", [(1, 1), (2, 2), (1, 3), (1, 1, 1), (2, 2, 2)])
def test_fine_detail_without_noise_is_exact(block, c, rng):
    sides = [64, 64] if len(block) == 2 else [17, 17, 17]
    truth = np.kron(rng.integers(c, size=sides), np.ones(block, int))
    result = cf.segment(np.uint8(255 // (c - 1) * truth), c)
    assert_array_equal(result.labels, truth)
    assert result.noise_level == 0


@pytest.mark.parametrize("spatial", [0, 1])
@pytest.mark.parametrize("shape", [(300, 300), (30, 31, 33)])
def test_predict_repeats_the_fit_and_labels_a_tile_alike(shape, spatial, rng):
    image = gaussian(LEVELS[brain(4, shape)], 22, rng).astype(np.int16)
    result = pickle.loads(pickle.dumps(cf.segment(image, 4, spatial=spatial)))
    assert_array_equal(result.predict(image).memberships, result.memberships)
    tile = tuple(slice(size * 3 // 8, size * 5 // 8) for size in shape)  # It has one class.
    found = result.predict(image[tile], memberships=False)
    assert (found.labels != result.labels[tile]).mean() < 0.01
    assert_array_equal(found.centers, result.centers)


@pytest.mark.parametrize("spatial", [0, 1])
def test_predict_repeats_a_fit_with_shading(head, spatial, rng):
    template, _, mask = head
    scan = rician(template * np.linspace(0.75, 1.25, len(template))[:, None, None], 5, rng)
    result = cf.segment(scan, 3, mask, shading=True, spacing=(2, 2, 3), spatial=spatial)
    found = pickle.loads(pickle.dumps(result)).predict(scan, mask)
    assert_array_equal(found.shading, result.shading)
    assert_array_equal(found.memberships, result.memberships)


@pytest.mark.parametrize(("name", "n_clusters"), [("coins", 3), ("coins", 4), ("text", 3)])
def test_predict_knows_a_photograph_again_at_another_gain(name, n_clusters, rng):
    image = getattr(pytest.importorskip("skimage.data"), name)()
    result = cf.segment(image, n_clusters, shading=True)
    assert_array_equal(result.predict(image).labels, result.labels)
    again = result.predict(gaussian(1.3 * image, 1, rng))
    assert errors(again, result.labels) < 0.1
    assert np.median(again.shading / result.shading) == pytest.approx(1.3, rel=0.02)


@pytest.mark.parametrize(
    ("m", "spatial", "category"),
    [
        ("auto", 0, cf.NoStructureWarning),
        (3, 0, cf.MergedCentersWarning),
        (3, 1, cf.MergedCentersWarning),
    ],
)
def test_a_warning_comes_once_and_points_at_the_caller(m, category, spatial, rng):
    image = rng.random((40, 40, 16))
    with pytest.warns(category, match="classes") as caught:
        result = cf.segment(image, 3, channel_axis=-1, shading=True, m=m, spatial=spatial)
    assert [warning.filename for warning in caught] == [__file__]
    result.predict(image)  # It has nothing to add, and a warning would fail the test.


def test_predict_finds_the_next_field(rng):
    first, second = blobs(4), blobs(3).T + 1
    result = cf.segment(gaussian(LEVELS[first] * FIELDS["ramp"], 4, rng), 4, shading=True)
    found = result.predict(gaussian(LEVELS[second] * FIELDS["wave"], 4, rng))
    assert errors(found, second) < 0.002
    assert np.abs(found.shading / FIELDS["wave"] - 1).mean() < 0.02


@pytest.mark.parametrize("gain", [0.01, 0.7, 1.4, 300])
def test_predict_follows_a_change_of_gain(gain, rng):
    truth = blobs(4)
    result = cf.segment(gaussian(LEVELS[truth], 4, rng), 4, shading=True)
    found = result.predict(gain * gaussian(LEVELS[truth.T] * FIELDS["ramp"], 4, rng))
    assert errors(found, truth.T) < 0.002
    assert (result.predict(gaussian(np.full((40, 40), LEVELS[3]), 4, rng)).labels == 3).all()


def test_predict_needs_the_same_channels(rng):
    result = cf.segment(rng.random((3, 9, 9)), 2, channel_axis=0)
    with pytest.raises(ValueError, match="3 channels along axis 0, but has 4"):
        result.predict(rng.random((4, 9, 9)))


def test_labels_go_into_a_nifti_file():
    labels = cf.segment(brain(3, (20, 20, 20)), 2, brain(3, (20, 20, 20))).labels
    saved = nibabel.Nifti1Image(labels, np.eye(4)).to_bytes()
    assert_array_equal(nibabel.Nifti1Image.from_bytes(saved).dataobj, labels)


@pytest.mark.parametrize("bands", [2, 6, 13])
def test_a_short_last_axis_is_ambiguous(bands, rng):
    image = rng.random((30, 40, bands))
    with pytest.raises(ValueError, match="channel_axis=-1.*spacing="):
        cf.segment(image, 2)
    assert cf.segment(image, 2, spacing=(1, 1, 1)).labels.shape == image.shape


@pytest.mark.parametrize("spacing", [1, (1, 1, 1), (1, 0), (1, np.nan)])
def test_bad_spacing(spacing):
    with pytest.raises(ValueError, match="spacing must be a size above 0 for each axis"):
        cf.segment(np.eye(3), 2, spacing=spacing)


def test_shading_needs_a_true_zero(rng):
    with pytest.raises(ValueError, match="shading=True.*below 0"):
        cf.segment(gaussian(LEVELS[blobs(4)] - 120, 4, rng), 4, shading=True)


def test_a_plot_shows_thick_slices_to_scale():
    result = cf.segment(brain(3, (20, 20, 6)), 3, spacing=(1, 1, 5))
    assert cf.plot.segmentation(result, ax=Figure().subplots()).get_aspect() == 0.2
