"""Run the import cases of a folder: each must give its rows, or be refused with its words."""

import json
import subprocess
import sys
from pathlib import Path


def fault_in(case: dict, tcb: str, folder: Path) -> str | None:
    out = Path("out.tcb")
    out.write_bytes(b"old")
    command = [tcb, "import", folder / case["file"], out, *case.get("options", [])]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        is_right = result.returncode == 1 and "error" in case and case["error"] in result.stderr
        return None if is_right and out.read_bytes() == b"old" else f"refused: {result.stderr}"
    printed = subprocess.check_output([tcb, "cat", out, "--format", "json"])
    # As text, so that 3 differs from 3.0 and the order of columns counts.
    rows = json.dumps(json.loads(printed))
    return None if rows == json.dumps(case.get("rows")) else f"gave {rows}"


def main() -> None:
    tcb, folder = sys.argv[1], Path(sys.argv[2])
    cases = [json.loads(line) for line in (folder / "cases.jsonl").read_text("utf-8").splitlines()]
    faults = [
        f"{case['file']}: {fault}" for case in cases if (fault := fault_in(case, tcb, folder))
    ]
    if faults or not cases:
        sys.exit("\n".join(faults) or "there are no cases")
    print(len(cases), "cases import as they should")


main()
