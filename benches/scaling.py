#!/usr/bin/env python3
"""Prints how the time and memory of each feature family grow with a region's voxels, shape and grey levels.

The scans are synthetic. Each cell is the least compute milliseconds of a few fresh processes on one thread, and after
the slash their peak megabytes. It needs NumPy and GNU time.
"""

import argparse
import json
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np  # type: ignore[import-not-found, unused-ignore]
from numpy.typing import NDArray  # type: ignore[import-not-found, unused-ignore]
from timing import built_command, print_row

FAMILIES = {
    "shape": '"morph_volume", "morph_diam", "morph_diam_slice", "morph_vol_dens_ombb", "morph_vol_dens_mvee"',
    "Moran": '"morph_moran_i"',
    **{family: f'"{family}"' for family in ["loc", "stat", "ih", "ivh", "cm", "rlm", "szm", "dzm", "ngt", "ngl"]},
    "MCC": '"cm_mcc"',
}
SIZES = [500, 5_000, 50_000, 500_000, 5_000_000]


def distances(side: int) -> NDArray[np.float32]:
    """From the centre of a cube."""
    squares = (np.arange(side, dtype=np.float32) - (side - 1) / 2) ** 2
    return np.asarray(np.sqrt(squares[:, None, None] + squares[:, None] + squares), dtype=np.float32)


def ball(voxels: int) -> NDArray[np.uint8]:
    radius = (voxels * 3 / (4 * np.pi)) ** (1 / 3)
    return np.asarray(distances(int(2 * radius) + 4) < radius, dtype=np.uint8)


def sheet(voxels: int) -> NDArray[np.uint8]:
    side = round(voxels**0.5)
    return np.ones((1, side, side), np.uint8)


def shell(voxels: int) -> NDArray[np.uint8]:
    """Its wall is a tenth of its radius."""
    radius = (voxels * 3 / (4 * np.pi) / (1 - 0.9**3)) ** (1 / 3)
    from_centre = distances(int(2 * radius) + 4)
    return np.asarray((from_centre < radius) & (from_centre >= 0.9 * radius), dtype=np.uint8)


def scatter(voxels: int) -> NDArray[np.uint8]:
    """One voxel in five."""
    side = round((5 * voxels) ** (1 / 3))
    return np.asarray(np.random.default_rng(0).random((side,) * 3, np.float32) < 0.2, dtype=np.uint8)


def balls(count: int) -> NDArray[np.uint8]:
    """Regions of 5,000 voxels, one above the other."""
    return np.concatenate([ball(5_000) * np.uint8(label) for label in range(1, count + 1)])


def cases() -> Iterator[tuple[str, Callable[[int], NDArray[np.uint8]], int, int]]:
    """Each row's name, its labels from a number, that number, and its grey levels."""
    yield from (
        (f"{shape.__name__} {size:,}", shape, size, 32) for shape in [ball, sheet, shell, scatter] for size in SIZES
    )
    yield from ((f"ball 500,000, {levels:,} levels", ball, 500_000, levels) for levels in [8, 64, 512, 4096])
    yield from ((f"{count} × ball 5,000", balls, count, 32) for count in [10, 100])


def scan(shape: tuple[int, ...]) -> NDArray[np.float32]:
    """Smooth structure plus noise."""
    z, y, x = (np.arange(length, dtype=np.float32) for length in shape)
    waves = 120 * np.sin(x / 5) * np.cos(y / 7)[:, None] + 80 * np.sin(z / 6)[:, None, None]
    return np.asarray(waves + 120 * np.random.default_rng(1).random(shape, np.float32), dtype=np.float32)


def write_nrrd(path: Path, voxels: NDArray[np.uint8] | NDArray[np.float32]) -> None:
    kind, sizes = "uint8" if voxels.dtype == np.uint8 else "float", " ".join(map(str, voxels.shape[::-1]))
    header = f"NRRD0004\ntype: {kind}\ndimension: 3\nsizes: {sizes}\nspacings: 1 1 1\nendian: little\nencoding: raw\n\n"
    path.write_bytes(header.encode() + voxels.tobytes())


def measure(arguments: list[str | Path], repeats: int) -> str:
    """GNU time starts the command, since a child of this process would be charged for the scans made here."""
    timed = ["time", "--format=%M", *map(str, arguments), "--format", "json", "-j", "1", "--timings"]
    runs = [
        subprocess.run(timed, capture_output=True, text=True, check=True).stderr.splitlines() for _ in range(repeats)
    ]
    compute_s = min(json.loads(lines[-2])["compute_s"] for lines in runs)
    return f"{compute_s * 1e3:,.2f} / {int(runs[0][-1]) / 1024:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="PATTERN", help="a filter on the rows' names")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--command", type=Path, help="a build of the command, in place of a new one")
    options = parser.parse_args()
    command = options.command or built_command()

    print_row(["Region", *FAMILIES])
    print_row(["---"] + ["--:"] * len(FAMILIES))
    with tempfile.TemporaryDirectory() as folder:
        image, mask, settings = (Path(folder, name) for name in ["image.nrrd", "mask.nrrd", "settings.toml"])
        for name, make, number, levels in cases():
            if not re.search(options.only, name):
                continue
            labels, cells = make(number), [name]
            write_nrrd(mask, labels)
            write_nrrd(image, scan(labels.shape))
            for features in FAMILIES.values():
                bins = f'discretise = {{ method = "fixed_bin_number", bins = {levels} }}'
                settings.write_text(f"features = [{features}]\n{bins}\n")
                cells.append(measure([command, "extract", image, mask, "--param", settings], options.repeats))
            print_row(cells)


if __name__ == "__main__":
    main()
