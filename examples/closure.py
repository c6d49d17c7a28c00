"""Group five districts by four pollution readings, through a similarity's transitive closure."""

import numpy as np

import cfuzzy as cf

readings = np.array([[80, 10, 6, 2], [50, 1, 6, 4], [90, 6, 4, 6], [40, 5, 7, 3], [10, 1, 2, 4]])
districts = "ABCDE"

similarity = cf.similarity_matrix(readings, method="min-over-max", scale="max")
print("Similarity", similarity.round(2), sep="\n")
print("Transitive closure", cf.transitive_closure(similarity).round(2), sep="\n")

tree = cf.closure_clustering(similarity)
best = tree.best_level(readings, scale="max")
print("Level  F      Classes")
for level, statistic in zip(tree.levels, tree.f_statistics(readings, scale="max"), strict=True):
    classes = " ".join("".join(districts[row] for row in rows) for rows in tree.classes(level))
    shown = "-" if np.isnan(statistic) else f"{statistic:.2f}"
    print(f"{level:.3f}  {shown:5}  {classes}{'  (best)' if level == best else ''}")
