#!/usr/bin/env python3
"""Times radiomics beside the fastest other extractor on each workload, and prints the table of docs/performance.md.

RADIOMICS_TEST_DATA names the reference folder, whose peers/setup.sh installs the other extractors into PEERS.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from timing import built_command, time_command


@dataclass(frozen=True)
class Workload:
    name: str
    command: str
    settings: list[str]
    peers: list[str]


ENVIRONMENTS = {"pictologics": "modern", "rustradiomics": "rust"}
CASES = {
    "small": ("pyradiomics/images/brain1_image.nrrd", "pyradiomics/images/brain1_label.nrrd"),
    "large": ("ibsi/images/ct_phantom/image.nii.gz", "ibsi/images/ct_phantom/mask.nii.gz"),
}


def workloads(data: Path) -> list[Workload]:
    def parameters(name: str) -> list[str]:
        return ["--param", str(data / "peers" / "settings" / f"{name}.yaml")]

    return [
        Workload("ibsi-moran", "extract", ["--preset", "ibsi-d"], ["pictologics"]),
        Workload("ibsi", "extract", ["--param", str(Path(__file__).with_name("ibsi-without-moran.toml"))], ["pictologics"]),
        Workload("default", "extract", parameters("default"), ["pictologics", "rustradiomics"]),
        Workload("filtered", "extract", parameters("filtered"), ["pictologics", "rustradiomics"]),
        Workload("maps-r1", "maps", parameters("maps-r1"), ["rustradiomics"]),
        Workload("maps-r2", "maps", parameters("maps-r2"), ["rustradiomics"]),
    ]


def time_peer(data: Path, peers: Path, peer: str, workload: str, files: list[str]) -> tuple[float, float]:
    """The warm median seconds of computing, and of reading and computing."""
    python = peers / ENVIRONMENTS[peer] / "bin" / "python"
    command = [str(python), str(data / "peers" / "time_peer.py"), peer, workload, *files, "--budget", "1"]
    result = json.loads(subprocess.check_output(command))
    return result["wall_s"], result["wall_s"] + result["read_s"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, metavar="PEERS")
    parser.add_argument("--only", default="", metavar="PATTERN", help="a filter on 'workload case'")
    parser.add_argument("--case", nargs=2, metavar="FILE", help="an image and a mask, in place of the usual two")
    parser.add_argument("--radiomics", type=Path, help="the command, if it is built already")
    options = parser.parse_args()
    data = Path(os.environ["RADIOMICS_TEST_DATA"])
    command = options.radiomics or built_command()
    cases = {name: [str(data / path) for path in paths] for name, paths in CASES.items()}

    print("| Workload | Case | Fastest peer | Its compute | Ours | Ratio | Its read + compute | Our process | Ratio |")
    print("|---|---|---|--:|--:|--:|--:|--:|--:|")
    for workload in workloads(data):
        for case, files in ({"given": options.case} if options.case else cases).items():
            if not re.search(options.only, f"{workload.name} {case}"):
                continue
            times = {peer: time_peer(data, options.peers, peer, workload.name, files) for peer in workload.peers}
            peer, (compute, whole) = min(times.items(), key=lambda item: item[1])
            with tempfile.TemporaryDirectory() as folder:
                output = ["--out", folder] if workload.command == "maps" else ["--format", "json"]
                ours = time_command(command, [workload.command, *files, *workload.settings, *output], repeats=9)
            cells = [
                f"{theirs * 1e3:.1f} | {own * 1e3:.1f} | {theirs / own:.1f}"
                for theirs, own in [(compute, ours.compute_s), (whole, ours.process_s)]
            ]
            print(f"| `{workload.name}` | {case} | {peer} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
