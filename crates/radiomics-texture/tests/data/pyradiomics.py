"""Prints pyradiomics's texture features for random small regions, one case a line.

Usage: python pyradiomics.py CASES > pyradiomics.jsonl, with pyradiomics 3.0.1 installed.
"""

import json
import sys
from typing import Any

import numpy as np
import SimpleITK as sitk  # type: ignore[import-not-found]
from radiomics import getFeatureClasses, setVerbosity  # type: ignore[import-not-found]

NORMS = [None, None, None, None, "manhattan", "euclidean", "infinity", "no_weighting"]


def random_levels(rng: np.random.Generator) -> Any:
    """Levels from 1 in the box of a region of at least two voxels, with 0 outside it."""
    while True:
        shape = rng.integers(1, 8, 3)
        inside = rng.random(shape) < rng.choice([0.12, 0.5, 0.9, 1])
        if inside.sum() >= 2:
            break
    levels = rng.integers(0, rng.choice([1, 2, 3, 6, 20, 60]), shape)
    levels = (levels - levels[inside].min() + 1) * inside
    return levels[tuple(slice(axis.min(), axis.max() + 1) for axis in inside.nonzero())]


def case(rng: np.random.Generator) -> dict[str, Any]:
    """A region, its settings and each class's values in alphabetical order, or null if the class fails."""
    levels = random_levels(rng)
    spacing = [[1, 1, 1], [0.7, 0.9, 2.5], [0.78, 0.78, 6.5]][rng.integers(3)]
    setting = {
        "distances": [[1], [1], [2], [1, 3]][rng.integers(4)],
        "symmetricalGLCM": bool(rng.random() < 0.6),
        "force2D": bool(rng.random() < 0.35),
        "force2Ddimension": int(rng.integers(3)),
        "gldm_a": int(rng.integers(3)),
        "weightingNorm": NORMS[rng.integers(len(NORMS))],
    }
    image, mask = (sitk.GetImageFromArray(a.astype("i2")) for a in (levels, levels > 0))
    image.SetSpacing(spacing)
    mask.SetSpacing(spacing)
    values: dict[str, list[float | None] | None] = {}
    for name in ["glcm", "glrlm", "glszm", "gldm", "ngtdm"]:
        try:
            found = getFeatureClasses()[name](image, mask, binWidth=1, **setting).execute()
            numbers = [float(found[key]) for key in sorted(found)]
            values[name] = [float(f"{x:.10g}") if np.isfinite(x) else None for x in numbers]
        except (RuntimeError, ValueError, IndexError):
            values[name] = None
    return {"shape": levels.shape, "spacing": spacing, "levels": levels.ravel().tolist(), **setting, **values}


if __name__ == "__main__":
    setVerbosity(60)
    generator = np.random.default_rng(1)
    for _ in range(int(sys.argv[1])):
        print(json.dumps(case(generator), separators=(",", ":")))
