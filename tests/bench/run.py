#!/usr/bin/env python3
"""Runs every benchmark and prints each figure beside its goal. Exits 1 if a goal is missed.

docs/performance.md gives the method and says how to install the peers.
"""

from __future__ import annotations

import argparse
import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

HERE = Path(__file__).resolve().parent
MIB = 2**20
RANKS = 16
Row = dict[str, Any]

# Workload, the peer and ratio for CPU time, the peer and ratio for memory.
PEER_GOALS = (
    ("tf", "tfprof", 40, "tfprof", 15),
    ("tf-text", "tfprof", 40, "tfprof", 15),
    ("torch", "orjson", 4, "json.load", 20),
    ("torch.gz", "orjson", 3, "json.load", 20),
    ("pprof", "pprof", 25, "pprof", 4),
)
# Workload, the peer and ratio for wall time on two cores.
WALL_GOALS = (
    ("torch", "simdjson", 2),
    ("torch.gz", "gzip -t", 2.2),
    ("tf", "tfprof", 70),
    ("pprof", "pprof", 40),
)
TIMED_VIEW = {"tf": "scope", "torch": "code", "pprof": "code"}
LARGE_MIB = {"tf": 400, "torch": 150}
# A shape of generate_growth.py, its smaller size, and the arguments before the file.
AWKWARD = (
    ("leak", 1000, "report"),
    ("leak", 1000, "diff FILE"),
    ("nest", 500, "report --invert --depth 1"),
    ("recursion", 3000, "report --invert --depth 1"),
    ("nested_steps", 500, "diff --depth 1 FILE"),
    ("nested_launches", 500, "info"),
    ("streams", 1000, "diff FILE"),
    ("categories", 1000, "diff FILE"),
)
VIEWS = ("scope", "op", "code", "graph", "device")


@dataclass
class Cost:
    cpu_s: float
    mib: float
    total: dict[str, int]


class Bench:
    def __init__(self, build: Path, work: Path) -> None:
        self.build, self.work = build, work
        self.program = str(build / "proftree")
        self.missed = 0

    def verdict(self, label: str, holds: bool, figure: str = "") -> None:
        self.missed += not holds
        print(f"{'ok    ' if holds else 'MISSED'} {label:58} {figure}", flush=True)

    def at_least(self, label: str, value: float, goal: float) -> None:
        self.verdict(label, value >= goal, f"{value:8.2f}  (at least {goal:g})")

    def at_most(self, label: str, value: float, goal: float) -> None:
        self.verdict(label, value <= goal, f"{value:8.2f}  (at most {goal:g})")

    def compare(self, *options: str) -> list[Row]:
        command = [str(HERE / "compare"), self.program, "--json", *options]
        rows: list[Row] = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)["rows"]
        for row in rows:
            if "error" in row:
                self.verdict(f"{row['workload']} {row['view']} {row['tool']}", False, row["error"])
        return [row for row in rows if "error" not in row]

    def generated(self, name: str, *command: str) -> Path:
        """The folder that `command` fills, made only once."""
        folder = self.work / name
        if not (folder / "truth.json").exists():
            subprocess.run([sys.executable, *command, str(folder)], check=True)
        return folder

    def workload(self, kind: str, size: str) -> Path:
        return self.generated(f"{kind}-{size}", str(HERE / "generate"), kind, size)

    def report(self, path: Path, view: str) -> list[str]:
        return [self.program, "report", "--view", view, "--format=json", "--depth=1", str(path)]

    def cost(self, path: Path, view: str) -> Cost:
        """The best of three runs. GNU time, unlike this script, adds nothing to a child's peak."""
        runs = []
        for _ in range(3):
            done = subprocess.run(["time", "-f", "%U %S %M", *self.report(path, view)],
                                  capture_output=True, text=True, check=True)
            user, system, kib = map(float, done.stderr.splitlines()[-1].split())
            runs.append(Cost(user + system, kib / 1024, json.loads(done.stdout)["rows"][0]["total"]))
        return Cost(min(run.cpu_s for run in runs), min(run.mib for run in runs), runs[0].total)

    def instructions(self, command: list[str]) -> int:
        counter = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null"]
        done = subprocess.run([*counter, *command], capture_output=True, text=True, check=True)
        return int(re.findall(r"I\s+refs:\s+([\d,]+)", done.stderr)[-1].replace(",", ""))


def truth_of(folder: Path) -> Row:
    truth: Row = json.loads((folder / "truth.json").read_text())
    return truth


def input_of(folder: Path) -> Path:
    return folder / str(truth_of(folder)["paths"][0])


def inflated_size(path: Path) -> int:
    if path.is_dir():
        return sum(map(inflated_size, path.iterdir()))
    if path.suffix != ".gz":
        return path.stat().st_size
    with gzip.open(path) as file:
        return file.seek(0, 2)


def peers(bench: Bench) -> None:
    rows = {(row["workload"], row["tool"]): row for row in bench.compare("--runs", "9")}
    for workload, cpu_peer, cpu_goal, memory_peer, memory_goal in PEER_GOALS:
        for what, key, peer, goal in (("CPU time", "cpu", cpu_peer, cpu_goal),
                                      ("memory", "rss_mib", memory_peer, memory_goal)):
            ours, theirs = rows.get((workload, "product")), rows.get((workload, peer))
            if ours and theirs:
                label = f"{workload}: {what}, {peer}'s {theirs[key]:.4g} over our {ours[key]:.3g}"
                bench.at_least(label, theirs[key] / ours[key], goal)
            else:
                bench.verdict(f"{workload}: {what} against {peer}", False, "not measured")
    for workload, peer, goal in WALL_GOALS:
        ours, theirs = rows.get((workload, "product")), rows.get((workload, peer))
        if ours and theirs:
            label = f"{workload}: wall time, {peer}'s {theirs['wall']:.4g} over our {ours['wall']:.3g}"
            bench.at_least(label, theirs["wall"] / ours["wall"], goal)
        else:
            bench.verdict(f"{workload}: wall time against {peer}", False, "not measured")


def wall_s(command: list[str]) -> float:
    """The best of nine runs."""
    runs = []
    for _ in range(9):
        start = time.perf_counter()
        subprocess.run(command, capture_output=True, check=True)
        runs.append(time.perf_counter() - start)
    return min(runs)


def cores(bench: Bench) -> None:
    """The share of the time that a second thread does not halve, by Amdahl's law."""
    for kind, view in TIMED_VIEW.items():
        folder = bench.workload(kind, "usual")
        for name in truth_of(folder)["paths"]:
            one, two = (wall_s([*bench.report(folder / name, view), f"--jobs={n}"]) for n in (1, 2))
            serial = min(max(2 * two / one - 1, 0), 1)
            label = f"{kind} {name}: serial share {serial:.0%}; 8 cores at most {8 / (1 + 7 * serial):.1f}x"
            bench.at_least(label, one / two, 1)


def growth(bench: Bench) -> None:
    for kind, view in TIMED_VIEW.items():
        folders = [bench.workload(kind, size) for size in ("usual", "large")]
        usual, large = (bench.cost(input_of(folder), view) for folder in folders)
        counts = [bench.instructions(bench.report(input_of(folder), view)) for folder in folders]
        expected = {m: v for m, v in truth_of(folders[1])["total"].items() if m != "flops"}
        bench.verdict(f"{kind} large: totals", expected.items() <= large.total.items())
        # The large pprof workload has ten times the samples, but longer stacks too.
        grown = inflated_size(input_of(folders[1])) / inflated_size(input_of(folders[0]))
        label = f"{kind}: instructions, for {grown:.1f} times the bytes"
        bench.at_most(label, counts[1] / counts[0], round(1.1 * max(grown, 10), 1))
        bench.at_most(f"{kind}: memory, large over usual", large.mib / usual.mib, 11)
        if kind in LARGE_MIB:
            bench.at_most(f"{kind} large: MiB, in {large.cpu_s:.1f} s", large.mib, LARGE_MIB[kind])


def awkward(bench: Bench) -> None:
    for shape, size, arguments in AWKWARD:
        counts, kib = [], []
        for count in (size, 10 * size):
            folder = bench.generated(f"{shape}-{count}", str(HERE / "generate_growth.py"), shape, str(count))
            path = str(input_of(folder))
            command = [bench.program, *(path if word == "FILE" else word for word in arguments.split()), path]
            counts.append(bench.instructions(command))
            done = subprocess.run(["time", "-f", "%M", *command], capture_output=True, text=True, check=True)
            kib.append(int(done.stderr.splitlines()[-1]))
        label = f"{shape}, {arguments.replace(' FILE', '')}"
        bench.at_most(f"{label}: instructions", counts[1] / counts[0], 12)
        bench.at_most(f"{label}: memory, to {kib[1] / 1024:.0f} MiB", kib[1] / kib[0], 12)


def shapes(bench: Bench) -> None:
    views = [word for view in VIEWS for word in ("--view", view)]
    rows = bench.compare("--kind", "deep", "--kind", "wide", "--no-peers", "--runs", "1", *views)
    for workload in sorted({row["workload"] for row in rows}):
        most = max(row["rss_mib"] for row in rows if row["workload"] == workload)
        bench.at_most(f"{workload}: MiB in the largest of five views", most, 500)


def screen(bench: Bench) -> None:
    small = HERE.parent / "data" / "tf" / "small"
    script = [sys.executable, str(HERE / "screen_latency.py"), bench.program, str(small)]
    # In MiB: half of what 0.1.0 took for a first timeline. Samples have none.
    for part, most in (("tf", ["401"]), ("torch", ["237"]), ("pprof", [])):
        wide = input_of(bench.workload("wide", "usual") / part)
        status = subprocess.call([*script, wide, *most])
        bench.verdict(f"wide/{part}: the screen never waits", status == 0)


def xplane(bench: Bench) -> None:
    plane = bench.generated("xplane", str(HERE / "generate_xplane.py"))
    trace = bench.workload("torch", "usual")
    ours, reference = (bench.cost(input_of(folder), "code") for folder in (plane, trace))
    rate, reference_rate = truth_of(plane)["events"] / ours.cpu_s, truth_of(trace)["events"] / reference.cpu_s
    bench.verdict("xplane: totals", truth_of(plane)["total"].items() <= ours.total.items())
    bench.at_least("xplane: events a second, over PyTorch JSON's", rate / reference_rate, 1)
    bench.at_most("xplane: memory over the file's size", ours.mib * MIB / input_of(plane).stat().st_size, 2)


def peer_cost(*command: str) -> Cost:
    """As Bench.cost, for a whole process whose output does not matter."""
    runs = []
    for _ in range(3):
        done = subprocess.run(["time", "-f", "%U %S %M", *command], stdin=subprocess.DEVNULL,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=True)
        user, system, kib = map(float, done.stderr.splitlines()[-1].split())
        runs.append(Cost(user + system, kib / 1024, {}))
    return Cost(min(run.cpu_s for run in runs), min(run.mib for run in runs), {})


def grown_tenfold(bench: Bench, name: str, option: str, count: int) -> tuple[Path, Cost]:
    """Checks a generated workload against one a tenth of its size, and gives it with its cost."""
    script = str(HERE / f"generate_{name}.py")
    small, large = (bench.generated(f"{name}-{n}", script, option, str(n)) for n in (count // 10, count))
    before, ours = (bench.cost(input_of(folder), "op") for folder in (small, large))
    counts = [bench.instructions(bench.report(input_of(folder), "op")) for folder in (small, large)]
    bench.verdict(f"{name}: totals", truth_of(large)["total"].items() <= ours.total.items())
    bench.at_most(f"{name}: instructions, for 10 times the records", counts[1] / counts[0], 11)
    bench.at_most(f"{name}: memory, for 10 times the records", ours.mib / before.mib, 11)
    return large, ours


def snapshot(bench: Bench) -> None:
    folder, ours = grown_tenfold(bench, "snapshot", "--entries", 500_000)
    # _exit spares Python the freeing of what it loaded.
    load = "import os, pickle, sys; kept = pickle.load(open(sys.argv[1], 'rb')); os._exit(0)"
    theirs, start_up = (peer_cost(sys.executable, "-c", code, str(input_of(folder))) for code in (load, ""))
    bench.at_most(f"snapshot: our {ours.cpu_s:.2f} s over pickle.load's",
                  ours.cpu_s / (theirs.cpu_s - start_up.cpu_s), 1)
    bench.at_most(f"snapshot: our {ours.mib:.0f} MiB over pickle.load's",
                  ours.mib / (theirs.mib - start_up.mib), 0.5)


def nsight(bench: Bench) -> None:
    folder, ours = grown_tenfold(bench, "nsight", "--kernels", 1_000_000)
    theirs = peer_cost("sqlite3", "-readonly", str(input_of(folder)), truth_of(folder)["query"])
    bench.at_most(f"nsight: our {ours.cpu_s:.2f} s, in {ours.mib:.0f} MiB, over sqlite3's",
                  ours.cpu_s / theirs.cpu_s, 2)


def tfprof(bench: Bench) -> None:
    run = bench.workload("tf", "usual")
    report = bench.cost(run, "scope")
    with tempfile.TemporaryDirectory(dir=bench.work) as folder:
        timeline = f"graph -output timeline:outfile={folder}/timeline"
        for command in ("scope", "graph", "op", "code", "advise", timeline, "prompt"):
            mib = peer_cost(bench.program, *command.split(), str(run)).mib
            label = f"{command.partition(':')[0]}: {mib:.0f} MiB over a report's"
            bench.at_most(label, mib / report.mib, 2)


def ranks(bench: Bench) -> None:
    trace = input_of(bench.workload("torch", "usual"))
    with tempfile.TemporaryDirectory(dir=bench.work) as folder:
        rest = trace.read_bytes()[1:]
        for rank in range(RANKS):
            Path(folder, f"{rank}.json").write_bytes(b'{"distributedInfo": {"rank": %d},' % rank + rest)
        one, together = bench.cost(trace, "code"), bench.cost(Path(folder), "code")
    bench.verdict(f"{RANKS} ranks: totals", together.total["time"] == RANKS * one.total["time"])
    bench.at_most(f"{RANKS} ranks: memory over one rank's", together.mib / one.mib, 3)


def recorder(bench: Bench) -> None:
    bench.verdict("the recorder is cheap", subprocess.call([bench.build / "tests/bench/recorder-bench"]) == 0)


def record(bench: Bench) -> None:
    frameworks = os.environ.get("PROFTREE_FRAMEWORKS") or Path.home() / ".cache/proftree"
    python = Path(frameworks, "pytorch/bin/python")
    command = [python if python.exists() else sys.executable, HERE / "record_overhead.py", bench.program]
    bench.verdict("steps that are not recorded keep their speed", subprocess.call(command) == 0)


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part
    for part in (peers, cores, growth, awkward, shapes, screen, xplane, snapshot, nsight, tfprof, ranks,
                 recorder, record)
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", metavar="BUILD", type=Path)
    parser.add_argument("parts", metavar="PART", nargs="*", help=f"of {', '.join(PARTS)}; default all")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")

    work = Path(tempfile.gettempdir(), "proftree-bench-own")
    work.mkdir(exist_ok=True)
    bench = Bench(args.build.resolve(), work)
    for name in args.parts or PARTS:
        PARTS[name](bench)
    print(f"{bench.missed} goals missed")
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())
