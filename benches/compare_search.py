#!/usr/bin/env python3
"""Times the forest search of the recipe `sarac-2023` beside scikit-learn's, at the paper's size and on one thread.

Both draw the same number of settings from the recipe's own space. Ours is the whole study around the search. The
recipe's 500 settings take scikit-learn about half an hour; fewer favour it, since ours shares trees among settings.
"""

import argparse
import importlib
import json
import random
import subprocess
import tempfile
import time
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from timing import built_command, time_command

# The paper's training rows after over-sampling, its test rows, and the features that backward selection leaves.
TRAINING, HELD_OUT, FEATURES = 322, 48, 50
FOREST_STEP = '[[steps]]\nstep = "forest"\n'


@dataclass(frozen=True)
class Search:
    seconds: float
    held_out_auc: float


def cohort() -> tuple[list[list[float]], list[int]]:
    """Rows of features, of which the first five bear on the class, and the classes."""
    rng = random.Random(0)
    classes = [row % 2 for row in range(TRAINING + HELD_OUT)]
    return [[rng.gauss(0.6 * label * (column < 5), 1) for column in range(FEATURES)] for label in classes], classes


def search_recipe(command: Path, trials: int) -> str:
    """The recipe from its forest on, with so many settings to try."""
    whole = subprocess.check_output([command, "recipe", "sarac-2023"], text=True)
    return 'name = "search"\n' + whole[whole.index(FOREST_STEP) :].replace("random = 500", f"random = {trials}")


def ours(command: Path, recipe: str) -> Search:
    lines = [",".join(["class", "set", *(f"f{column}" for column in range(FEATURES))])]
    for row, (values, label) in enumerate(zip(*cohort(), strict=True)):
        lines.append(",".join(map(str, [label, "train" if row < TRAINING else "test", *values])))
    with tempfile.TemporaryDirectory() as folder:
        table, steps = Path(folder, "table.csv"), Path(folder, "recipe.toml")
        table.write_text("\n".join(lines))
        steps.write_text(recipe)
        options = ["--class", "class", "--split", "set", "--features", "f*", "--recipe", str(steps), "-f", "json"]
        timing = time_command(command, ["study", str(table), *options, "-o", folder], repeats=1)
    return Search(timing.process_s, json.loads(timing.output)["held_out"]["estimate"])


def scikit_learn(tuning: dict[str, Any]) -> Search:
    # Imported by name, so that type checking needs no scikit-learn.
    ensemble, selection = (importlib.import_module(f"sklearn.{name}") for name in ["ensemble", "model_selection"])
    space = {
        "n_estimators": tuning["trees"],
        "max_depth": [depth or None for depth in tuning["max_depth"]],
        "min_samples_split": tuning["min_split"],
        "min_samples_leaf": tuning["min_leaf"],
        "max_features": tuning["candidates"],
        "bootstrap": tuning["bootstrap"],
    }
    forest, trials = ensemble.RandomForestClassifier(random_state=0), tuning["search"]["random"]
    search = selection.RandomizedSearchCV(
        forest, space, n_iter=trials, scoring="roc_auc", cv=tuning["folds"], random_state=0
    )
    rows, classes = cohort()
    start = time.perf_counter()
    search.fit(rows[:TRAINING], classes[:TRAINING])
    return Search(time.perf_counter() - start, search.score(rows[TRAINING:], classes[TRAINING:]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=500, help="the number of settings to try")
    parser.add_argument("--radiomics", type=Path, help="the command, if it is built already")
    options = parser.parse_args()
    command = options.radiomics or built_command()
    recipe = search_recipe(command, options.trials)
    own, theirs = ours(command, recipe), scikit_learn(tomllib.loads(recipe)["steps"][0]["tuning"])
    for name, search in [("radiomics", own), ("scikit-learn", theirs)]:
        print(f"{name}: {search.seconds:.2f} s, held-out AUC {search.held_out_auc:.3f}")
    print(f"ratio: {theirs.seconds / own.seconds:.1f}")


if __name__ == "__main__":
    main()
