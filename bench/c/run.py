#!/usr/bin/env python3
"""Times siecs.h, Flecs' C API and plain arrays. The libraries share names, so three programs take turns."""

import argparse
import json
import os
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
OUT = ROOT / "target/c-bench"
CC = [os.environ.get("CC", "cc"), "-std=gnu11", "-O3", "-DNDEBUG"]
ADDONS = ["-DFLECS_CUSTOM_BUILD", "-DFLECS_PIPELINE", "-DFLECS_OS_API_IMPL"]


def run(*command):
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def build(library):
    OUT.mkdir(parents=True, exist_ok=True)
    if not library:
        run("cargo", "xtask", "c")
        library = ROOT / "target/c/lib/libsiecs.a"
    packages = json.loads(run("cargo", "metadata", "--format-version=1", "--manifest-path=bench/Cargo.toml"))["packages"]
    package = next(it for it in packages if it["name"] == "flecs_ecs_sys")
    sources, flecs = Path(package["manifest_path"]).parent / "src", OUT / f"flecs-{package['version']}.o"
    if not flecs.exists():
        run(*CC, *ADDONS, "-c", sources / "flecs.c", "-o", flecs)
    peers = {"motes": ["-Ibindings/c/include", library], "flecs": [*ADDONS, f"-I{sources}", flecs], "arrays": []}
    for peer, more in peers.items():
        run(*CC, HERE / f"{peer}.c", *more, "-lm", "-lpthread", "-ldl", "-o", OUT / peer)
    return list(peers)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=5, help="how often each program runs; its best time counts")
    parser.add_argument("--library", type=os.path.abspath, help="a libsiecs.a to use, instead of building one")
    options = parser.parse_args()
    peers = build(options.library)
    print("| ns for each entity | Entities | Motes | Flecs | Arrays | Motes / arrays | Flecs / Motes |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for count in (10_000, 1_000_000):
        best, sums = {}, set()
        for peer in peers * options.turns:
            for workload, time, total in map(str.split, run(OUT / peer, str(count)).splitlines()):
                best.setdefault(workload, {}).setdefault(peer, []).append(float(time))
                sums.add(total)
        if len(sums) != 1:
            raise SystemExit(f"the peers computed different results: {sums}")
        for workload, times in best.items():
            motes, flecs, arrays = (min(times[peer]) for peer in peers)
            cells = (f"{it:.2f}" for it in (motes, flecs, arrays, motes / arrays, flecs / motes))
            print(f"| {workload} | {count:,} | {' | '.join(cells)} |")


main()
