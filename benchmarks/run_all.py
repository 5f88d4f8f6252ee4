"""Every benchmark, or those that are named: `python benchmarks/run_all.py [gate serving …]`."""

import subprocess
import sys
from pathlib import Path

ALL = ["gate", "released", "serving", "jobs", "validator", "png_encoder", "image_tool", "commands", "audits"]

for name in sys.argv[1:] or ALL:
    print(f"\n## {name}\n", flush=True)
    # A process each, so that none inherits another's heap or caches.
    subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
