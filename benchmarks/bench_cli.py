"""The command beside the pandas script that would replace it, with the same fit in both."""

import contextlib
import io
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Case

import cfuzzy as cf
from cfuzzy.cli import main

ROWS = {"tiny": 150, "usual": 100_000, "large": 1_000_000}
DIALECTS = {"CSV": {}, "decimal commas": {"sep": ";", "decimal": ","}, "spaces": {"sep": " "}}
SCRIPT = "import sys, pandas, cfuzzy; cfuzzy.fcm(pandas.read_csv(sys.argv[1]).iloc[:, :4], 3)"
FOLDER = tempfile.TemporaryDirectory()  # outlives the generator, since cases may be listed first


def command(*arguments):
    with contextlib.redirect_stdout(io.StringIO()):
        assert main(list(map(str, arguments))) == 0


def process(*arguments):
    subprocess.run([sys.executable, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)


def cluster_with_pandas(path, output, dialect):
    frame = pd.read_csv(path, **dialect)
    fit = cf.fcm(frame.select_dtypes("number"), 3)
    if output:
        results = pd.DataFrame(fit.memberships).add_prefix("membership_")
        frame.assign(cluster=fit.labels).join(results).to_csv(output, index=False, **dialect)


def infer_with_pandas(system, path, output):
    frame = pd.read_csv(path)
    frame.assign(**cf.read_fis(system)(frame)).to_csv(output, index=False)


def cases(size, rng):
    n, folder = ROWS[size], Path(FOLDER.name)
    groups = rng.integers(3, size=n)
    X = (rng.normal(size=(n, 4)) + 5 * groups[:, None]).round(3)
    frame = pd.DataFrame(X, columns=list("abcd")).assign(kind=np.take(["x", "y", "z"], groups))
    output = folder / "output.csv"
    for name, dialect in DIALECTS.items():
        path = folder / f"{size} {name}.csv"
        frame.to_csv(path, index=False, **dialect)
        for feature, target in [("cfuzzy cluster", None), ("cfuzzy cluster --output", output)]:
            ours = partial(command, "cluster", path, "-c", 3, *["-o", target] * bool(target))
            peer = partial(cluster_with_pandas, path, target, dialect)
            yield Case(feature, f"{n}×5, {name}", ours, {"pandas": peer})

    path, system = folder / f"{size} CSV.csv", folder / "system.fis"
    a, b, out = (cf.Variable.partition(name, (-8, 18), 2, shape="gaussian") for name in "abz")
    cf.Mamdani([a, b], out, [["low"] * 3, ["high"] * 3]).write_fis(system)
    yield Case(
        "cfuzzy infer",
        f"{n}×5",
        partial(command, "infer", system, path, "-o", output),
        {"pandas": partial(infer_with_pandas, system, path, output)},
    )
    yield Case(
        "cfuzzy cluster, with start-up",
        f"{n}×5",
        partial(process, "-m", "cfuzzy", "cluster", path, "-c", 3),
        {"pandas": partial(process, "-c", SCRIPT, path)},
    )
