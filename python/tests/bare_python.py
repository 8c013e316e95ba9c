"""The package on a Python that has no other: bare_python.py SAMPLE, as run.sh writes it."""

import sys
import threading
from pathlib import Path

import tcbmap

ROWS = [{"id": 7, "name": "axe"}, {"id": 9, "name": None}]
ROUNDS = 20_000


def use(path):
    with tcbmap.open(path) as table:
        assert list(table) == ROWS
        assert table.find(id=9) == ROWS[1]
        assert table.find(id=8) is None
        assert table.verify() is None
        assert not table.closed


def constants_keep_their_references(path):
    """They are immortal from 3.12 on, and before that a miscount ends the process."""
    use(path)
    before = [sys.getrefcount(constant) for constant in (None, True, False)]
    for _ in range(ROUNDS):
        use(path)
    after = [sys.getrefcount(constant) for constant in (None, True, False)]
    changes = [a - b for a, b in zip(after, before)]
    # An immortal's count may rise, since a wheel from an older Python adds and never subtracts.
    assert min(changes) > -100 and (max(changes) < 100 or sys.version_info >= (3, 12)), changes


def a_table_may_be_closed_under_its_readers(path):
    def read(table):
        try:
            while True:
                answers.add(table[0] == ROWS[0])
        except ValueError as error:
            answers.add(str(error))

    answers = set()
    for _ in range(20):
        with tcbmap.open(path) as table:
            threads = [threading.Thread(target=read, args=[table]) for _ in range(3)]
            for thread in threads:
                thread.start()
        for thread in threads:
            thread.join()
    assert answers - {True} == {"the table is closed"}, answers


def a_table_can_be_written_from_a_table(path):
    copy = path.with_name("copy.tcb")
    tcbmap.write(copy, tcbmap.open(path))
    use(copy)


if __name__ == "__main__":
    sample = Path(sys.argv[1])
    constants_keep_their_references(sample)
    a_table_may_be_closed_under_its_readers(sample)
    a_table_can_be_written_from_a_table(sample)
