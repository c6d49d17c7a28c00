"""Time every public feature beside its fastest peer, and rank the gaps.

python benchmarks/run.py                          # everything
python benchmarks/run.py cluster --sizes usual    # one area
"""

import argparse
import importlib
import json
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
from harness import SIZES, best_seconds, duration, environment, peak_bytes, print_table

AREAS = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*"))


def measure(area, size, seed, match):
    """Print a line of JSON for each case."""
    warnings.simplefilter("ignore")
    module = importlib.import_module(f"bench_{area}")
    for case in module.cases(size, np.random.default_rng(seed)):
        if match in case.feature:
            record = {"feature": case.feature, "shape": case.shape}
            record["bytes"] = peak_bytes(case.ours)
            record["seconds"] = best_seconds(case.ours) / case.per
            record["peers"] = {k: best_seconds(v) / case.per for k, v in case.peers.items()}
            print(json.dumps(record), flush=True)


def records(area, size, threads, options):
    """Each combination runs in a process of its own, since thread counts are fixed at import."""
    command = [sys.executable, __file__, area, "--sizes", size, "--child"]
    command += ["--seed", str(options.seed), "--match", options.match]
    settings = environment(None if threads == "all" else int(threads))
    output = subprocess.run(command, env=settings, stdout=subprocess.PIPE, text=True, check=True)
    return [json.loads(line) for line in output.stdout.splitlines() if line.startswith("{")]


def speedup(record):
    return min(record["peers"].values(), default=np.inf) / record["seconds"]


def cells(record):
    peers = sorted(record["peers"].items(), key=lambda item: item[1])
    return [
        record["feature"],
        record["shape"],
        duration(record["seconds"]),
        f"{record['bytes'] / 1e6:.1f}",
        f"{speedup(record):.2f}" if peers else "",
        ", ".join(f"{name} {duration(seconds)}" for name, seconds in peers),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("areas", nargs="*", default=AREAS, help=", ".join(AREAS))
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--threads", nargs="+", default=["1", "all"])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--match", default="", help="only features whose name contains this")
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        return measure(options.areas[0], options.sizes[0], options.seed, options.match)

    header = ["Feature", "Shape", "cfuzzy", "Peak MB", "Times faster", "Peers"]
    compared = []
    for area in options.areas:
        for size in options.sizes:
            for threads in options.threads:
                found = records(area, size, threads, options)
                print(f"## {area}, {size}, threads: {threads}\n")
                print_table(header, [cells(record) for record in found])
                compared += [(r, f"{area}, {size}, {threads}") for r in found if r["peers"]]
    gaps = sorted((item for item in compared if speedup(item[0]) < 1), key=lambda i: speedup(i[0]))
    print(f"## Slower than a peer: {len(gaps)} of {len(compared)}\n")
    print_table(["Run", *header], [[run, *cells(record)] for record, run in gaps])


if __name__ == "__main__":
    main()
