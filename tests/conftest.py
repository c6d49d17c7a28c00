import contextlib

import pytest

from cfuzzy._core import runtime


@pytest.fixture(autouse=True, scope="session")
def away_from_the_checkout(tmp_path_factory):
    """In the checkout, a child Python would import the unbuilt source and not the installation."""
    with contextlib.chdir(tmp_path_factory.mktemp("cwd")):
        yield


@pytest.fixture(params=runtime.available_variants())
def variant(request):
    """Runs a test once on each kernel variant that this machine has."""
    before = runtime.current_variant()
    runtime.use_variant(request.param)
    yield request.param
    runtime.use_variant(before)
