#!/usr/bin/env python3
"""Runs clang-tidy on every source of a build folder, once each.

The kernels are checked as the simulator compiles them. Sources that only nvcc compiles are checked as C++ on Thrust's
host system, since clang-tidy cannot parse the headers of CUDA toolkits that are newer than itself.
"""
import json
import os
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def flags_of(command: str) -> list[str]:
    words = shlex.split(command.replace("-isystem=", "-isystem ").replace("-isystem ", "-isystem"))
    flags = ["-xc++", "-std=c++23", *(word for word in words if word.startswith(("-I", "-D", "-isystem")))]
    # Leaves out the bodies of CUDA's half-precision functions, on which clang-tidy spends some 20 s a source.
    flags += ["-D__CUDA_FP16_HPP__", "-D__CUDA_BF16_HPP__"]
    # Leaves out templates that are never instantiated: they take a fifth of the time, and CGAL 5.5's have faults.
    flags += ["-fdelayed-template-parsing", "-Wno-delayed-template-parsing-in-cxx20"]
    if Path(words[0]).name == "nvcc":
        headers = Path(shutil.which(words[0]) or words[0]).resolve().parent.parent / "include"
        flags += [f"-isystem{headers}", f"-isystem{headers}/cccl", "-includecuda_runtime.h"]
        flags += ["-DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP"]
    return flags


def passes(source: str, command: str) -> bool:
    result = subprocess.run(["clang-tidy-22", "--quiet", source, "--", *flags_of(command)], capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout, result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    commands: dict[str, str] = {}
    for entry in json.loads((Path(sys.argv[1]) / "compile_commands.json").read_text()):
        if "docs_code" in entry["output"]:  # fragments from the manual
            continue
        if entry["file"] not in commands or "nvcc" in commands[entry["file"]]:
            commands[entry["file"]] = entry["command"]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return 0 if all(list(pool.map(passes, commands, commands.values()))) else 1


if __name__ == "__main__":
    sys.exit(main())
