"""How much to tip: a Mamdani system, evaluated, explained and checked for gaps."""

import numpy as np

import cfuzzy as cf

service = cf.Variable(
    "service",
    (0, 10),
    {"poor": cf.gaussian(0, 1.5), "good": cf.gaussian(5, 1.5), "excellent": cf.gaussian(10, 1.5)},
)
food = cf.Variable(
    "food", (0, 10), {"rancid": cf.trapezoid(0, 0, 1, 3), "delicious": cf.trapezoid(7, 9, 10, 10)}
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
system = cf.Mamdani(
    [service, food],
    [tip],
    """
    if service is poor or food is rancid then tip is cheap
    if service is good then tip is average
    if service is excellent or food is delicious then tip is generous
    """,
    name="tipper",
)

print(system.explain(service=3, food=8))

scores = np.linspace(0, 10, 6)
print("\nTips for service (down) and food (across) of", scores)
print(system(service=scores[:, None], food=scores)["tip"].round(1))

print("\nRegions where no rule fires:", system.coverage_gaps() or "none")
