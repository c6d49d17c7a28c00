from pathlib import Path

import pytest

import cfuzzy as cf


@pytest.fixture(scope="session")
def tipper():
    service = cf.Variable(
        "service",
        (0, 10),
        {"poor": cf.gaussian(0, 1.5), "good": cf.gaussian(5, 1.5), "great": cf.gaussian(10, 1.5)},
    )
    food = cf.Variable(
        "food", (0, 10), {"rancid": cf.trapezoid(0, 0, 1, 3), "tasty": cf.trapezoid(7, 9, 10, 10)}
    )
    tip = cf.Variable(
        "tip",
        (0, 30),
        {
            "cheap": cf.triangle(0, 5, 10),
            "average": cf.triangle(10, 15, 20),
            "generous": cf.triangle(20, 25, 30),
        },
    )
    rules = """
        if service is poor or food is rancid then tip is cheap
        if service is good then tip is average
        if service is great or food is tasty then tip is generous
    """
    return cf.Mamdani([service, food], [tip], rules, name="tipper")


@pytest.fixture(scope="session")
def by_levels():
    """Builds a system in which input i is the strength of a rule that concludes term i."""

    def build(terms, span=(0, 1), hedges=None, kind=cf.Mamdani, **options):
        inputs = [
            cf.Variable(f"x{i}", (0, 1), {"on": cf.triangle(0, 1, 1)}) for i in range(len(terms))
        ]
        output = cf.Variable("y", span, {f"t{i}": term for i, term in enumerate(terms)})
        hedges = hedges or [""] * len(terms)
        rules = [f"if x{i} is on then y is {hedge} t{i}" for i, hedge in enumerate(hedges)]
        return kind(inputs, output, rules, **options)

    return build


@pytest.fixture(scope="session")
def saved_systems():
    folder = Path(__file__).resolve().parents[3] / "shared" / "fis"
    if not folder.is_dir():
        pytest.skip("needs ../shared/fis beside the checkout")
    return folder
