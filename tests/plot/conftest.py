import matplotlib
import pytest
from matplotlib import pyplot

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def figures(monkeypatch):
    """Draws every figure that a test leaves, so that what cannot be rendered fails it."""
    monkeypatch.setattr(pyplot, "show", lambda: pytest.fail("show was called"))
    yield
    try:
        for number in pyplot.get_fignums():
            pyplot.figure(number).draw_without_rendering()
    finally:
        pyplot.close("all")
