import pytest

from cfuzzy._core import runtime


@pytest.fixture(params=runtime.available_variants())
def variant(request):
    """Runs a test once on each kernel variant that this machine has."""
    before = runtime.current_variant()
    runtime.use_variant(request.param)
    yield request.param
    runtime.use_variant(before)
