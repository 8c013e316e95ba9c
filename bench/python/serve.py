"""Answers each line `MODULE.FUNCTION, ARGUMENT...` of the driver with seconds and a digest."""

import importlib
import sys


def main() -> None:
    for line in sys.stdin:
        task, *arguments = line.rstrip("\n").split("\x1f")
        module, function = task.split(".")
        print(*getattr(importlib.import_module(module), function)(*arguments), flush=True)


if __name__ == "__main__":
    main()
