#!/usr/bin/env python3
"""Runs pyradiomics and radiomics on one case, and prints their agreement and their times on one thread.

The first run installs pyradiomics 3.0.1 under target/, which needs Python 3.11 and a C compiler.
The exit code is 1 if any feature differs by more than 1e-6 relative.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import time
from pathlib import Path

from timing import WORKSPACE, built_command, time_command

# The last versions that pyradiomics 3.0.1 works with in full. It is installed after them, since its build needs NumPy.
REQUIREMENTS = [
    "setuptools",
    "wheel",
    "numpy==1.26.4",
    "scipy==1.13.1",
    "SimpleITK==2.6.0",
    "PyWavelets==1.9.0",
    "pykwalify==1.8.0",
    "ruamel.yaml==0.17.40",
    "six==1.17.0",
    "scikit-image==0.26.0",
    "trimesh==5.2.6",
]


def installed_python() -> Path:
    """An interpreter that has pyradiomics."""
    folder = WORKSPACE / "target" / "pyradiomics"
    python, finished = folder / "bin" / "python", folder / "installed"
    if not finished.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        install = [str(python), "-m", "pip", "install", "--quiet"]
        subprocess.run([*install, *REQUIREMENTS], check=True)
        subprocess.run([*install, "--no-deps", "--no-build-isolation", "pyradiomics==3.0.1"], check=True)
        finished.touch()
    return python


def run_pyradiomics(image: str, mask: str, parameters: str) -> None:
    """Prints pyradiomics's features and its seconds, without those of importing and of reading the files."""
    import SimpleITK  # type: ignore[import-not-found]
    from radiomics.featureextractor import RadiomicsFeatureExtractor  # type: ignore[import-not-found]

    extractor = RadiomicsFeatureExtractor(parameters)
    images = SimpleITK.ReadImage(image), SimpleITK.ReadImage(mask)
    start = time.perf_counter()
    result = extractor.execute(*images)
    seconds = time.perf_counter() - start
    features = {name: float(value) for name, value in result.items() if not name.startswith("diagnostics_")}
    print(json.dumps({"seconds": seconds, "features": features}))


def agrees(ours: float, theirs: float) -> bool:
    return abs(ours - theirs) <= 1e-6 * abs(theirs) + 1e-9 or (math.isnan(ours) and math.isnan(theirs))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs=3, metavar="FILE", help="the image, the mask and the parameter file")
    parser.add_argument("--differences", action="store_true", help="list only the features that differ")
    parser.add_argument("--python", type=Path, help="an interpreter that has pyradiomics already")
    parser.add_argument("--radiomics", type=Path, help="the command, if it is built already")
    parser.add_argument("--as-peer", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    image, mask, parameters = options.files
    if options.as_peer:
        run_pyradiomics(image, mask, parameters)
        return 0

    threads = {f"{name}_THREADS": "1" for name in ("OMP_NUM", "OPENBLAS_NUM", "ITK_GLOBAL_DEFAULT_NUMBER_OF")}
    peer_command = [options.python or installed_python(), __file__, "--as-peer", *options.files]
    peer = json.loads(subprocess.check_output(peer_command, env=os.environ | threads))
    arguments = ["extract", image, mask, "--param", parameters, "--format", "json"]
    timing = time_command(options.radiomics or built_command(), arguments, repeats=3)
    row = json.loads(timing.output)[0]

    differing = 0
    print(f"{'feature':64} {'pyradiomics':>18} {'radiomics':>18}")
    for name, theirs in peer["features"].items():
        ours = math.nan if row.get(name) is None else row[name]
        differing += not agrees(ours, theirs)
        if not (options.differences and agrees(ours, theirs)):
            print(f"{name:64} {theirs:18.10g} {ours:18.10g}  {'agrees' if agrees(ours, theirs) else 'DIFFERS'}")
    total = len(peer["features"])
    print(f"\n{total - differing} of {total} features agree within 1e-6")
    print(
        f"pyradiomics {peer['seconds'] * 1e3:.1f} ms, radiomics {timing.compute_s * 1e3:.1f} ms:"
        f" {peer['seconds'] / timing.compute_s:.0f} times as fast"
    )
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
