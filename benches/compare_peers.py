#!/usr/bin/env python3
"""Times radiomics beside the fastest other extractor on each workload, and prints the table of docs/performance.md.

RADIOMICS_TEST_DATA names the reference folder, whose peers/setup.sh installs the other extractors into PEERS. Times are
median wall milliseconds on one thread. The peers are timed warm. Ours is timed warm through the library, and cold in a
fresh process of the command.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from timing import WORKSPACE, built, print_row, time_command

BENCHES = WORKSPACE / "benches"
PRESETS = WORKSPACE / "crates" / "radiomics-extract" / "presets"
ENVIRONMENTS = {"pictologics": "modern", "rustradiomics": "rust", "collage": "classic"}
COLUMNS = ["Its compute", "Ours, warm", "Ratio", "Ours, cold", "Ratio", "Its read + compute", "Our process", "Ratio"]


@dataclass(frozen=True)
class Workload:
    name: str
    command: str
    settings: Path
    peers: list[str]


@dataclass(frozen=True)
class Case:
    name: str
    image: Path
    mask: Path


def workloads(data: Path) -> list[Workload]:
    shared, extractors = data / "peers" / "settings", ["pictologics", "rustradiomics"]
    return [
        Workload("ibsi-moran", "extract", PRESETS / "ibsi-d.toml", ["pictologics"]),
        Workload("ibsi", "extract", BENCHES / "ibsi-without-moran.toml", ["pictologics"]),
        Workload("default", "extract", shared / "default.yaml", extractors),
        Workload("filtered", "extract", shared / "filtered.yaml", extractors),
        Workload("maps-r1", "maps", shared / "maps-r1.yaml", ["rustradiomics"]),
        Workload("maps-r2", "maps", shared / "maps-r2.yaml", ["rustradiomics"]),
        Workload("collage-2d", "maps", PRESETS / "collage.toml", ["collage"]),
        Workload("collage-3d", "maps", BENCHES / "collage-3d.toml", ["collage"]),
    ]


def cases(data: Path) -> list[Case]:
    brain, phantom = data / "pyradiomics" / "images", data / "ibsi" / "images" / "ct_phantom"
    patient = data / "ibsi" / "images" / "validation" / "STS_003"
    return [
        Case("small", brain / "brain1_image.nrrd", brain / "brain1_label.nrrd"),
        Case("large", phantom / "image.nii.gz", phantom / "mask.nii.gz"),
        *(
            Case(name, patient / f"{stem}_image.nii.gz", patient / f"{stem}_mask.nii.gz")
            for name, stem in [("CT", "CT"), ("MR", "MR_T1"), ("PET", "PET")]
        ),
    ]


@dataclass(frozen=True)
class Bench:
    """Where the reference folder, the peers and our two programs are."""

    data: Path
    peers: Path
    command: Path
    warm_timer: Path

    def python_of(self, peer: str) -> Path:
        return self.peers / ENVIRONMENTS[peer] / "bin" / "python"

    def time_peer(self, peer: str, workload: Workload, case: Case) -> tuple[float, float]:
        """The seconds of computing, and of reading and computing."""
        # This one takes up to a minute, beside which warming up is nothing.
        limit = ["--repeats", "0"] if workload.name == "collage-3d" else ["--budget", "1"]
        script = self.data / "peers" / "time_peer.py"
        output = subprocess.check_output(
            [self.python_of(peer), script, peer, workload.name, case.image, case.mask, *limit]
        )
        result = json.loads(output)
        return result["wall_s"], result["wall_s"] + result["read_s"]

    def time_ours(self, workload: Workload, case: Case) -> tuple[float, float, float]:
        """The seconds of computing warm, of computing cold, and of the whole process."""
        with tempfile.TemporaryDirectory() as folder:
            mask = case.mask
            if workload.name == "collage-2d":
                mask = Path(folder, "slice.nrrd")
                subprocess.run([self.python_of("collage"), BENCHES / "largest_slice.py", case.mask, mask], check=True)
            task = [workload.command, str(case.image), str(mask)]
            warm = float(subprocess.check_output([self.warm_timer, *task, workload.settings]))
            output = ["--out", folder] if workload.command == "maps" else ["--format", "json"]
            cold = time_command(self.command, [*task, "--param", str(workload.settings), *output], repeats=9)
        return warm, cold.compute_s, cold.process_s

    def row(self, workload: Workload, case: Case) -> list[str]:
        try:
            times = {peer: self.time_peer(peer, workload, case) for peer in workload.peers}
        except subprocess.CalledProcessError:
            return [f"`{workload.name}`", case.name, "the peer fails", *[""] * len(COLUMNS)]
        peer, (compute, whole) = min(times.items(), key=lambda item: item[1])
        warm, cold, process = self.time_ours(workload, case)
        figures = [milliseconds(compute), *against(compute, warm), *against(compute, cold)]
        return [f"`{workload.name}`", case.name, peer, *figures, milliseconds(whole), *against(whole, process)]


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:,.{2 if seconds < 0.01 else 1 if seconds < 0.1 else 0}f}"


def against(theirs: float, ours: float) -> list[str]:
    return [milliseconds(ours), f"{theirs / ours:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, metavar="PEERS")
    parser.add_argument("--only", default="", metavar="PATTERN", help="a filter on 'workload case'")
    parser.add_argument("--case", nargs=2, type=Path, metavar="FILE", help="an image and a mask, in place of the usual")
    parser.add_argument(
        "--programs", nargs=2, type=Path, help="builds of radiomics and time_warm, in place of new ones"
    )
    options = parser.parse_args()
    data = Path(os.environ["RADIOMICS_TEST_DATA"])
    bench = Bench(data, options.peers, *(options.programs or built("radiomics", "time_warm")))

    print_row(["Workload", "Case", "Fastest peer", *COLUMNS])
    print_row(["---"] * 3 + ["--:"] * len(COLUMNS))
    for workload in workloads(data):
        for case in [Case("given", *options.case)] if options.case else cases(data):
            if re.search(options.only, f"{workload.name} {case.name}"):
                print_row(bench.row(workload, case))


if __name__ == "__main__":
    main()
