#!/usr/bin/env python3
"""Measures what keys cost in the real explorer, on a small profile and on a very wide one.

    screen_latency.py PROGRAM SMALL_PROFILE WIDE_PROFILE [MOST_MIB]

A move or a page on the wide profile should cost at most twice what it does on the small one.
A sort, filter, search, change of view or step, or the first timeline should cost at most a fifth
of the load. The timeline should raise the peak memory by at most a tenth, and not past MOST_MIB.
Whenever Esc comes during such work, at most a tenth of a second more of it should follow.
Costs are the program's CPU time; those of the load and the work are each the best of three runs.
Linux only. The status is 1 if a goal is missed.
"""

from __future__ import annotations

import fcntl
import os
import pty
import select
import statistics
import struct
import sys
import termios
import time

ROWS, COLUMNS = 40, 120
MOVE_GOAL, WORK_GOAL, MEMORY_GOAL = 2.0, 0.2, 1.1
ESCAPE_GOAL_S, FIRST_ESCAPE_S, ESCAPE_EVERY_S = 0.1, 0.005, 0.04
REPEATS, RUNS = 30, 3
PATIENCE_S = 300

# Longer than the pause after which the explorer finishes work that it had put off.
QUIET_S = 0.08

# Each goes there and back, so that it keeps its length on a profile of any size.
MOVES = {"move": ["j"] * REPEATS + ["k"] * REPEATS, "page": [" ", "b"] * REPEATS}

# The keys that are measured, then those that undo them.
WORK = {
    "sort by the next metric": ("s", "T"),
    "reverse the order": ("I", "I"),
    "filter by a metric": ("fcalls>0\r", "f\x15\r"),
    "filter by a word": ("f7\r", "f\x15\r"),
    "search": ("/77\r", "g"),
    "change of step": ("]", "["),
    "op view": ("2", ""),
    "code view": ("3", ""),
    "device view": ("5", ""),
    "scope view": ("1", ""),
    "merge repeats": ("r", "r"),
    "flame graph": ("v", ""),
}

# Work that Esc is sent into, later and later, until it ends first.
ESCAPED = {"open all": "*", "sort": "s", "change of step": "]", "op view": "2", "code view": "3",
           "bottom-up": "u", "merge repeats": "r"}


class Explorer:
    """The program in a pty."""

    def __init__(self, program: str, profile: str) -> None:
        self.pid, self.terminal = pty.fork()
        if self.pid == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
            os.environ.update(TERM="xterm-256color", LANG="C.UTF-8")
            # Numbered siblings would otherwise open as one row.
            os.execv(program, [program, "--group", "none", profile])
        seen = b""
        while b"help" not in seen:
            seen = seen[-4096:] + self.read(PATIENCE_S)
        self.settle()
        self.load_s = self.cpu_s()

    def read(self, wait_s: float) -> bytes:
        if not select.select([self.terminal], [], [], wait_s)[0]:
            return b""
        try:
            return os.read(self.terminal, 1 << 16)
        except OSError:
            sys.exit("the explorer ended early; run it by hand to see why")

    def cpu_s(self) -> float:
        return time.clock_gettime(~self.pid << 3 | 2)  # what clock_getcpuclockid(3) gives

    def is_asleep(self) -> bool:
        with open(f"/proc/{self.pid}/stat", encoding="ascii") as stat:
            return stat.read().rpartition(")")[2].split()[0] == "S"

    def peak_mib(self) -> int:
        with open(f"/proc/{self.pid}/status", encoding="ascii") as status:
            return next(int(line.split()[1]) for line in status if "VmHWM" in line) // 1024

    def settle(self) -> None:
        while True:
            before = self.cpu_s()
            if not self.read(QUIET_S) and self.is_asleep() and self.cpu_s() == before:
                return

    def cost_s(self, keys: str) -> float:
        before = self.cpu_s()
        os.write(self.terminal, keys.encode())
        self.settle()
        return self.cpu_s() - before

    def move_costs_s(self) -> dict[str, float]:
        self.cost_s("h*")  # closes the root, then opens everything
        return {name: statistics.median(map(self.cost_s, keys)) for name, keys in MOVES.items()}

    def cost_after_escape_s(self, keys: str, wait_s: float) -> float | None:
        """None if the keys were done with before the wait."""
        os.write(self.terminal, keys.encode())
        time.sleep(wait_s)
        if not self.is_asleep():
            return self.cost_s("\x1b")
        self.settle()
        return None

    def quit(self) -> None:
        os.close(self.terminal)
        os.waitpid(self.pid, 0)


def open_costs(program: str, profile: str) -> tuple[Explorer, dict[str, float]]:
    explorer = Explorer(program, profile)
    return explorer, explorer.move_costs_s()


def wide_costs(program: str, profile: str) -> dict[str, float]:
    explorer, costs = open_costs(program, profile)
    for name, (keys, undo) in WORK.items():
        costs[name] = explorer.cost_s(keys)
        explorer.cost_s(undo)
    explorer.quit()
    return {**costs, "load": explorer.load_s}


def report(name: str, cost_s: float, against: str, base_s: float, goal: float) -> bool:
    ratio = cost_s / base_s
    verdict = "ok" if ratio <= goal else "OVER"
    print(f"{name:<24}{cost_s * 1e3:9.2f} ms {ratio:7.2f} x {against:<20} goal {goal:<4} {verdict}")
    return ratio <= goal


def first_timeline(program: str, profile: str, most_mib: int | None) -> bool:
    explorer = Explorer(program, profile)
    goal_mib = int(explorer.peak_mib() * MEMORY_GOAL)
    goal_mib = min(goal_mib, most_mib or goal_mib)
    explorer.cost_s("v")
    met = report("first timeline", explorer.cost_s("v"), "the load", explorer.load_s, WORK_GOAL)
    peak_mib = explorer.peak_mib()
    explorer.quit()
    verdict = "ok" if peak_mib <= goal_mib else "OVER"
    print(f"{'peak memory with it':<24}{peak_mib:9} MiB{'':30} goal {goal_mib:<4} {verdict}")
    return met and peak_mib <= goal_mib


def escape_costs(program: str, profile: str) -> dict[str, float]:
    """For each key, the most work that follows an Esc."""
    explorer = Explorer(program, profile)
    explorer.cost_s("h")
    worst = dict.fromkeys(ESCAPED, 0.0)
    for name, keys in ESCAPED.items():
        wait_s = FIRST_ESCAPE_S
        while (cost_s := explorer.cost_after_escape_s(keys, wait_s)) is not None:
            worst[name] = max(worst[name], cost_s)
            wait_s += ESCAPE_EVERY_S
    explorer.quit()
    return worst


def best_of(runs: list[dict[str, float]]) -> dict[str, float]:
    return {name: min(run[name] for run in runs) for name in runs[0]}


def main() -> None:
    if len(sys.argv) not in (4, 5):
        sys.exit(__doc__)
    program, small_profile, wide_profile = sys.argv[1:4]
    small, small_moves = open_costs(program, small_profile)
    small.quit()
    runs = [wide_costs(program, wide_profile) for _ in range(RUNS)]
    best = best_of(runs)
    print(f"{'load':<24}{best['load'] * 1e3:9.2f} ms")
    met = True
    for name in MOVES:
        met &= report(name, runs[0][name], "the small profile", small_moves[name], MOVE_GOAL)
    for name in WORK:
        met &= report(name, best[name], "the load", best["load"], WORK_GOAL)
    for name, cost_s in best_of([escape_costs(program, wide_profile) for _ in range(RUNS)]).items():
        met &= report(f"Esc in {name}", cost_s, "a tenth of a second", ESCAPE_GOAL_S, 1.0)
    met &= first_timeline(program, wide_profile, int(sys.argv[4]) if sys.argv[4:] else None)
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
