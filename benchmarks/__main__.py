"""Runs each benchmark named, or all, in a process of its own."""

import os
import platform
import subprocess
import sys

NAMES = ["release", "dtw", "clustering", "learners", "commands", "load", "scale", "accuracy", "reserves"]

print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
failures = [
    name
    for name in sys.argv[1:] or NAMES
    if subprocess.run([sys.executable, "-W", "ignore", "-m", f"benchmarks.{name}"]).returncode
]
sys.exit(f"Failed: {', '.join(failures)}" if failures else 0)
