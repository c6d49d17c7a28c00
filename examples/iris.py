"""Cluster the iris flowers, and place a new one.

The measurements, in centimetres, are Edgar Anderson's, as published by R. A. Fisher in "The use
of multiple measurements in taxonomic problems" (1936).
"""

from pathlib import Path

import numpy as np

import cfuzzy as cf

table = np.loadtxt(Path(__file__).with_name("iris.csv"), delimiter=",", skiprows=1, dtype=str)
X, species = table[:, :4].astype(float), table[:, 4]

fit = cf.fcm(X, 3)
print(fit)

# Name each cluster after its commonest species.
names = []
for cluster in range(3):
    kinds, counts = np.unique(species[fit.labels == cluster], return_counts=True)
    names.append(kinds[counts.argmax()])
print(f"\naccuracy: {np.mean(np.take(names, fit.labels) == species):.2%}")

flower = [6.1, 2.9, 4.8, 1.6]
print(f"\nmemberships of a new flower {flower}:")
for name, membership in zip(names, fit.predict_memberships([flower])[0], strict=True):
    print(f"  {name:<11}{membership:.3f}")
