#!/usr/bin/env python3
"""Write a seeded XPlane of JAX training on a GPU, and its true totals.

OUT/host0.xplane.pb has a Python thread with steps, nested calls and allocator events, a thread
that launches kernels, the kernels on two streams, a derived line that must not count, and the
compiled program with its stacks. OUT/truth.json has `paths`, `events` (those that count) and
`total`, in nanoseconds and bytes.
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path

LAYERS = 48
OPS = ("dot_general", "add", "mul", "tanh", "reduce_sum", "transpose")
PROGRAM_ID = 0xF00D_0000_0000_0001
GAP_PS = 500_000


def varint(value: int) -> bytes:
    out = bytearray()
    while value >= 0x80:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    out.append(value)
    return bytes(out)


def field(number: int, value: int | str | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


class Plane:
    """An XPlane being written. Events and stats get their ids as their names first occur."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.lines: dict[str, list[bytes]] = {}
        self.event_ids: dict[str, int] = {}
        self.stat_ids: dict[str, int] = {}
        self.shared_stats: dict[str, bytes] = {}

    def stat_id(self, name: str) -> int:
        return self.stat_ids.setdefault(name, len(self.stat_ids) + 1)

    def event_id(self, name: str) -> int:
        return self.event_ids.setdefault(name, len(self.event_ids) + 1)

    def stat(self, name: str, value: int | str | bytes) -> bytes:
        """A string becomes a reference, as the profiler writes those that repeat."""
        if isinstance(value, str):
            return field(1, self.stat_id(name)) + field(7, self.stat_id(value))
        return field(1, self.stat_id(name)) + field(3 if isinstance(value, int) else 6, value)

    def add(self, line: str, name: str, start_ps: int, length_ps: int, **stats: int | str) -> None:
        event = field(1, self.event_id(name)) + field(2, start_ps) + field(3, length_ps)
        event += b"".join(field(4, self.stat(key, value)) for key, value in stats.items())
        self.lines.setdefault(line, []).append(field(4, event))

    def encode(self) -> bytes:
        parts = [field(2, self.name)]
        for number, (name, events) in enumerate(self.lines.items(), 1):
            parts.append(field(3, field(1, number) + field(2, name) + b"".join(events)))
        for name, key in self.event_ids.items():
            metadata = field(1, key) + field(2, name) + self.shared_stats.get(name, b"")
            parts.append(field(4, field(1, key) + field(2, metadata)))
        for name, key in self.stat_ids.items():
            parts.append(field(5, field(1, key) + field(2, field(1, key) + field(2, name))))
        return field(1, b"".join(parts))


def compile_program() -> tuple[Plane, list[str]]:
    """The plane that holds the program, and its instructions in the order in which they run."""
    index = field(1, "/src/model.py") + field(2, "main") + field(2, "layer")
    index += field(3, field(1, 1) + field(2, 1) + field(3, 9)) + field(4, field(1, 1))
    for number in range(len(OPS)):
        index += field(3, field(1, 1) + field(2, 2) + field(3, 20 + number))
        index += field(4, field(1, number + 2) + field(2, 1))
    names, instructions = [], []
    for scope in ("jvp(layer_{})", "transpose(jvp(layer_{}))"):
        for layer in range(LAYERS):
            for number, op in enumerate(OPS):
                names.append(f"{op}_fusion.{len(names)}")
                origin = field(2, f"jit(step)/{scope.format(layer)}/{op}") + field(15, number + 2)
                instructions.append(field(2, field(1, names[-1]) + field(7, origin)))
    module = field(3, b"".join(instructions)) + field(17, index)
    plane, title = Plane("/host:metadata"), f"jit_step({PROGRAM_ID})"
    plane.event_id(title)
    plane.shared_stats[title] = field(5, plane.stat("Hlo Proto", field(1, module)))
    return plane, names


class Recording:
    """Children are written before their parents, as the profiler does. Times are whole ns."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.host, self.gpu = Plane("/host:CPU"), Plane("/device:GPU:0")
        self.total: Counter[str] = Counter()
        self.now_ps = self.launches = 0

    def length_ps(self, most_ns: int) -> int:
        return 1000 * self.random.randint(1000, most_ns)

    def call(self, layer: int, depth: int) -> None:
        start_ps = self.now_ps
        self.now_ps += self.length_ps(3000)
        if depth < 2:
            self.call(layer, depth + 1)
            self.now_ps += GAP_PS
        name = f"$model.py:{100 * depth + layer} apply"
        self.host.add("python", name, start_ps, self.now_ps - start_ps)
        self.total["calls"] += 1

    def allocate(self) -> None:
        size = 256 * self.random.randint(1, 4096)
        for name, in_use in (("MemoryAllocation", size), ("MemoryDeallocation", 0)):
            self.now_ps += GAP_PS
            self.host.add("python", name, self.now_ps, 0, allocator_name="GPU_0_bfc",
                          bytes_allocated=in_use, allocation_bytes=size, addr=1 << 40)
        self.now_ps += GAP_PS
        self.total.update(calls=2, bytes=size)

    def launch(self, instruction: str) -> None:
        self.launches += 1
        launch_ps, kernel_ps = self.length_ps(2000), self.length_ps(90_000)
        stats: dict[str, int | str] = {
            "correlation_id": self.launches, "hlo_module": "jit_step",
            "hlo_op": instruction, "program_id": PROGRAM_ID,
        }
        self.host.add("launcher", "cuLaunchKernel", self.now_ps, launch_ps, **stats)
        self.gpu.add(f"Stream #{self.launches % 2}", instruction.replace(".", "_"),
                     self.now_ps + launch_ps, kernel_ps, **stats)
        self.total.update(calls=2, cpu_time=launch_ps // 1000, accel_time=kernel_ps // 1000)

    def step(self, number: int, instructions: list[str]) -> None:
        start_ps = self.now_ps
        for position, instruction in enumerate(instructions):
            self.launch(instruction)
            self.call(position // len(OPS) % LAYERS, 0)
            if position % 8 == 0:
                self.allocate()
        self.host.add("python", "train", start_ps, self.now_ps - start_ps, step_num=number)
        self.gpu.add("XLA Modules", "jit_step", start_ps, self.now_ps - start_ps)
        self.total.update(calls=1, cpu_time=(self.now_ps - start_ps) // 1000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", metavar="OUT", type=Path)
    parser.add_argument("--events", type=int, default=1_000_000, help="at least so many")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    program, instructions = compile_program()
    recording = Recording(args.seed)
    steps = 0
    while recording.total["calls"] < args.events:
        recording.step(steps, instructions)
        steps += 1

    args.out.mkdir(parents=True, exist_ok=True)
    with (args.out / "host0.xplane.pb").open("wb") as file:
        for plane in (recording.gpu, program, recording.host):
            file.write(plane.encode())
        file.write(field(4, "host0"))
    total = dict(recording.total, time=recording.total["cpu_time"] + recording.total["accel_time"])
    truth = {"paths": ["host0.xplane.pb"], "events": total["calls"], "steps": steps, "total": total}
    (args.out / "truth.json").write_text(json.dumps(truth, indent=1) + "\n")


if __name__ == "__main__":
    main()
