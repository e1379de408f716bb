#!/usr/bin/env python3
"""Times debug builds of the tutorial's first program and of its bevy_ecs twin: `run.py [ROUNDS]`.

Each is a new package in a temporary folder, with its dependencies already downloaded and no compiler
cache. They take turns, and the least of each time is kept.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
TUTORIAL = re.search(r"```rust\n(.*?)```", (HERE / "../../docs/tutorial.md").read_text(), re.S)[1]
TWIN = (HERE / "bevy_twin.rs").read_text()
MOTES, BEVY = ["motes", "--path", str(HERE.parent.parent / "crates/motes")], ["bevy_ecs@=0.20.1"]
PROGRAMS = {
    "Motes' core, as in the tutorial's first step": (TUTORIAL, [*MOTES, "--no-default-features"]),
    "bevy_ecs, default features": (TWIN, BEVY),
    "bevy_ecs, only `std`": (TWIN, [*BEVY, "--no-default-features", "--features", "std"]),
    "Motes, default features and `watch`": (TUTORIAL, [*MOTES, "--features", "watch"]),
}
SETTINGS = ("RUSTC_W", "RUSTFLAGS", "CARGO_PROFILE", "CARGO_INCREMENTAL", "CARGO_TARGET")
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(SETTINGS)}


def cargo(package, *arguments):
    """Gives the seconds on the clock, and those of the processors."""
    start, before = time.monotonic(), os.times()
    subprocess.run(["cargo", "--quiet", *arguments], cwd=package, env=ENVIRONMENT | {"RUSTC_WRAPPER": ""}, check=True)
    after = os.times()
    return time.monotonic() - start, after.children_user + after.children_system - before.children_user - before.children_system


def measure(package, code):
    main, edited = package / "src/main.rs", code.replace("position.y +=", "position.y -=")
    assert edited != code
    shutil.rmtree(package / "target", ignore_errors=True)
    main.write_text(code)
    clean = cargo(package, "build", "--offline")
    main.write_text(edited)
    again = cargo(package, "build", "--offline")
    cargo(package, "run", "--offline")
    return *clean, *again


with tempfile.TemporaryDirectory() as folder:
    packages = {name: Path(folder, f"harbour{number}") for number, name in enumerate(PROGRAMS)}
    for name, package in packages.items():
        cargo(folder, "new", "--vcs", "none", package.name)
        cargo(package, "add", *PROGRAMS[name][1])
        cargo(package, "fetch")
    times = {name: [] for name in PROGRAMS}
    for _ in range(int(sys.argv[1]) if sys.argv[1:] else 2):
        for name, package in packages.items():
            times[name].append(measure(package, PROGRAMS[name][0]))
            print(name, *(f"{it:.2f}" for it in times[name][-1]), file=sys.stderr)

print("| Seconds | Clean: wall | CPU | Rebuild: wall | CPU |\n|---|--:|--:|--:|--:|")
for name, rounds in times.items():
    print(f"| {name} | {' | '.join(f'{min(column):.1f}' for column in zip(*rounds))} |")
