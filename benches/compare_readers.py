#!/usr/bin/env python3
"""Times reading a 300-slice 512 x 512 CT, as a DICOM series and as .nii.gz, beside SimpleITK on one thread.

Run it with the Python of an environment that has SimpleITK and NumPy. SCAN is any CT, stretched to that size.
"""

import argparse
import json
import math
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import SimpleITK as sitk  # type: ignore[import-not-found]
from timing import built_command, time_command

SIZE = (512, 512, 300)
REPEATS = 7

Image = Any


def stretched(scan: Path) -> Image:
    """The scan at `SIZE`, with a scanner's noise put back so that it does not compress too well."""
    image = sitk.ReadImage(scan, sitk.sitkFloat32)
    spacing = [step * old / new for step, old, new in zip(image.GetSpacing(), image.GetSize(), SIZE, strict=True)]
    image = sitk.Resample(image, SIZE, sitk.Transform(), sitk.sitkLinear, image.GetOrigin(), spacing)
    return sitk.Cast(sitk.AdditiveGaussianNoise(image, 8.0, 0.0, 1), sitk.sitkInt16)


def write_series(image: Image, folder: Path) -> None:
    """One uncompressed file for each slice."""
    folder.mkdir()
    writer = sitk.ImageFileWriter()
    writer.KeepOriginalImageUIDOn()
    for z in range(SIZE[2]):
        position = "\\".join(f"{mm:.6f}" for mm in image.TransformIndexToPhysicalPoint((0, 0, z)))
        tags = {"0008|0060": "CT", "0020|000d": "2.25.1", "0020|000e": "2.25.2", "0020|0032": position}
        plane = image[:, :, z]
        for tag, value in (tags | {"0020|0013": str(z + 1), "0020|0037": "1\\0\\0\\0\\1\\0"}).items():
            plane.SetMetaData(tag, value)
        writer.SetFileName(str(folder / f"{z}.dcm"))
        writer.Execute(plane)


def median_seconds(task: Callable[[], object]) -> float:
    """The median wall time of `task`."""
    seconds = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        task()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scan", type=Path)
    parser.add_argument("--command", type=Path, help="a radiomics command that is already built")
    arguments = parser.parse_args()
    command = arguments.command or built_command()

    image = stretched(arguments.scan)
    mean = float(sitk.GetArrayViewFromImage(image).mean())
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    with tempfile.TemporaryDirectory() as scratch:
        series, nifti = Path(scratch, "series"), Path(scratch, "scan.nii.gz")
        write_series(image, series)
        sitk.WriteImage(image, nifti)
        readers: dict[Path, Callable[[], object]] = {
            series: lambda: sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(series))),
            nifti: partial(sitk.ReadImage, nifti),
        }
        print("| File | Ours, ms | SimpleITK, ms | Ratio |\n|---|---|---|---|")
        for path, read in readers.items():
            ours = time_command(command, ["inspect", str(path), "-f", "json"], REPEATS)
            if not math.isclose(json.loads(ours.output)["volume"]["mean"], mean, rel_tol=1e-9):
                raise SystemExit(f"{path.name} was misread")
            # Ours is a whole process, less the statistics that `inspect` goes on to compute.
            seconds, theirs = ours.process_s - ours.compute_s, median_seconds(read)
            print(f"| {path.name} | {1e3 * seconds:.0f} | {1e3 * theirs:.0f} | {theirs / seconds:.1f} |")


if __name__ == "__main__":
    main()
