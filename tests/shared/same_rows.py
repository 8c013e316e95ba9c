"""Compare JSON Lines files, named on standard input as `printed<TAB>expected<TAB>schema`."""

import json
import re
import struct
import sys
from pathlib import Path


def comparable(value: object, element: str) -> object:
    """Floats become their bits, so that 1 equals 1.0 and 0.0 differs from -0.0."""
    if isinstance(value, list):
        return [comparable(item, element) for item in value]
    if element in ("float", "double") and isinstance(value, (int, float)):
        return struct.pack(element[0], value)
    return type(value), value


def rows(path: str, elements: list[str]) -> list[object]:
    return [
        [
            (name, comparable(value, element))
            for (name, value), element in zip(json.loads(line).items(), elements, strict=True)
        ]
        for line in Path(path).read_bytes().splitlines()
    ]


def main() -> None:
    jobs = [line.rstrip("\n").split("\t") for line in sys.stdin]
    for printed, expected, schema in jobs:
        elements = re.findall(r"@\d+ ([a-z_]+)", Path(schema).read_text("utf-8"))
        if rows(printed, elements) != rows(expected, elements):
            sys.exit(f"the rows differ from {expected}")
    if not jobs:
        sys.exit("no files were compared")
    print(len(jobs), "files print the right rows")


main()
