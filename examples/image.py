"""Segment a noisy MRI-like slice into three tissues, inside a mask."""

import numpy as np

import cfuzzy as cf

y, x = np.mgrid[-1:1:256j, -1:1:256j]
radius = np.hypot(x, y) * (1 + 0.08 * np.sin(11 * np.arctan2(y, x)))
head = radius < 0.9
tissue = np.select([radius < 0.5, radius < 0.75], [2, 1], 0)

# A magnitude image has Rician noise.
real, imaginary = np.random.default_rng(0).normal(0, 20, (2, *tissue.shape))
image = np.hypot(np.array([70, 120, 170])[tissue] * head + real, imaginary).astype(np.uint16)

result = cf.segment(image, 3, mask=head)
plain = cf.segment(image, 3, mask=head, spatial=0)
print(result)
print(f"correct pixels: {(result.labels == tissue)[head].mean():.1%}")
print(f"without the spatial term: {(plain.labels == tissue)[head].mean():.1%}")
print("pixels of each tissue:", np.bincount(result.labels[head]))
