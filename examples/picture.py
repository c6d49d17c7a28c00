"""Draw the README's picture: python examples/picture.py docs/images/clusters.png"""

import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import cfuzzy as cf

X = np.loadtxt(Path(__file__).with_name("iris.csv"), delimiter=",", skiprows=1, usecols=range(4))
fit = cf.fcm(X, 3)

figure = Figure(figsize=(9, 3.4), layout="constrained")
left, right = figure.subplots(1, 2)
names = ["sepal length (cm)", "sepal width (cm)", "petal length (cm)", "petal width (cm)"]
cf.plot.clusters(X, fit, features=(2, 3), names=names, ax=left)
cf.plot.memberships(fit, ax=right)
left.set_title("Iris flowers, greyer where clusters overlap", size="medium")
right.set_title("Each flower's memberships", size="medium")
left.spines[["top", "right"]].set_visible(False)
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "clusters.png", dpi=130)
