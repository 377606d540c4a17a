"""Prints the table of docs/performance.md. Name modules to run only those: `keys counting`."""

import sys
from importlib import import_module

missed = 0
print("| work | measured | target |\n| --- | --- | --- |")
for name in sys.argv[1:] or ("keys", "counting", "diffs", "training"):
    for work, measured, target, met in import_module(f"benchmarks.{name}").rows():
        missed += not met
        print(f"| {work} | {measured}{'' if met else ' **missed**'} | {target} |", flush=True)
sys.exit(bool(missed))
