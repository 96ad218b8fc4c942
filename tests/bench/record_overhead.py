#!/usr/bin/env python3
"""How much slower are the steps that `proftree record` does not record? Exits 1 above 1%.

usage: record_overhead.py PROGRAM, under a Python that has PyTorch.

Two processes differ by more than that by chance, so one recorded job measures both sides: it takes
the hooks out and puts them back, in turn, around single steps of a small transformer. The hooks
cost the same for a model of any width, so a real one's share is less. The figure is the median
ratio of CPU times. Each way to wait gets a job, and the same figure with no hook on either side
shows the noise.
"""

from __future__ import annotations

import itertools
import operator
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

GOAL_PERCENT = 1.0
ROUNDS = 200  # of six ratios each; with a sixth as many, the noise reaches the goal
WARM_UP_STEPS = 20
WAITS = (("--on-signal", "USR2"), ("--skip", "1000000"), ("--delay", "3600"))


def cost_ns(step: Callable[[], object]) -> int:
    start = time.thread_time_ns()
    step()
    return time.thread_time_ns() - start


def meets_goal(name: str, step: Callable[[], object], set_hooked: Callable[[bool], None]) -> bool:
    costs: dict[str, list[int]] = {"hooked": [], "plain": [], "control": []}
    for _ in range(ROUNDS):
        for side in itertools.chain(*itertools.permutations(costs)):
            set_hooked(side == "hooked")
            step()  # Python relearns the classes that were changed
            costs[side].append(cost_ns(step))
    percent, noise = (
        100 * (statistics.median(map(operator.truediv, costs[side], costs["plain"])) - 1)
        for side in ("hooked", "control")
    )
    step_ms = statistics.median(costs["plain"]) / 1e6
    set_hooked(True)
    verdict = "ok    " if percent <= GOAL_PERCENT else "MISSED"
    label = f"record: % slower in {name}"
    print(f"{verdict} {label:58} {percent:8.2f}  (at most {GOAL_PERCENT:g})")
    print(f"       a step takes {step_ms:.1f} ms; with no hook the figure is {noise:.2f}")
    return percent <= GOAL_PERCENT


def hook_switch(places: list[tuple[type, str]]) -> Callable[[bool], None]:
    hooks = [(owner, name, vars(owner)[name]) for owner, name in places]

    def set_hooked(is_hooked: bool) -> None:
        for owner, name, hook in hooks:
            plain = hook.__wrapped__ if name.startswith("__") else None
            assert hook is not plain, f"{owner.__name__}.{name} is not hooked"
            setattr(owner, name, hook if is_hooked else plain)

    return set_hooked


def job(wait: str) -> int:
    import torch
    from torch import nn

    layer = nn.TransformerEncoderLayer(128, 4, 512, dropout=0.0, batch_first=True)
    model = nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)
    batch = torch.randn(4, 64, 128)

    def infer() -> None:
        with torch.no_grad():  # in training mode, so that each module is really called
            model(batch)

    def train() -> None:
        optimizer.zero_grad()
        model(batch).sum().backward()
        optimizer.step()

    ranges = [(torch.profiler.record_function, name) for name in ("__enter__", "__exit__")]
    for _ in range(WARM_UP_STEPS):
        infer()
    classes = [each for each in (nn.Module, type(model)) if vars(each).get("_compiled_call_impl")]
    modules = [(each, "_compiled_call_impl") for each in classes]
    assert modules, "no module is hooked"
    infers = meets_goal(f"inference, waiting for {wait}", infer, hook_switch(ranges + modules))
    optimizer = torch.optim.AdamW(model.parameters())
    for _ in range(WARM_UP_STEPS):
        train()
    trains = meets_goal(f"training, waiting for {wait}", train, hook_switch(ranges))
    return int(not (infers and trains))


def main() -> int:
    if sys.argv[1:2] == ["--job"]:
        return job(sys.argv[2])
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    failed = False
    for wait in WAITS:
        with tempfile.TemporaryDirectory() as folder:
            record = [sys.argv[1], "record", "-o", folder, *wait]
            command = [*record, "--", sys.executable, __file__, "--job", wait[0]]
            failed |= subprocess.call(command, env={**os.environ, "OMP_NUM_THREADS": "1"}) != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
