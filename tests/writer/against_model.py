"""Check the writer against the format's Python model: `against_model.py TCB SHARED`."""

import hashlib
import hmac
import importlib
import random
import struct
import subprocess
import sys
import uuid
from pathlib import Path

TOOL, SHARED = sys.argv[1:3]
sys.path.insert(0, f"{SHARED}/tools")
tcbmodel = importlib.import_module("tcbmodel")

WORDS = ["", "a", "item_", "ui/icon.", "é", "è:", "b|c d", "x-1\\", "\0", "7"]


def numbers(rng, count):
    """Numbers that repeat, step or jump."""
    bits, base = rng.choice([1, 3, 6, 7, 13, 14, 21, 32, 64]), rng.choice([0, 0, -70, 2**31 - 9])
    change, step = rng.choice([1, 1, 0.3, 0.015, 0.002, 0]), rng.choice([0, 0, 0, 1, 70])
    current = 0
    for _ in range(count):
        current = rng.getrandbits(bits) if rng.random() < change else current + step
        yield base + current


def value(element, number, scale):
    if element == "string":
        return WORDS[number % 10] + WORDS[number // 10 % 10] + str(number // 100 % 9999 or "")
    if element == "uuid":
        return str(uuid.UUID(int=number % 2**128))
    if element in ("float", "double"):
        return struct.unpack("f", struct.pack("f", tcbmodel.wrap(number) * scale))[0]
    if element == "bool":
        return number % 2 == 1
    return tcbmodel.wrap(number, 64 if element == "bigint" else 32)


def with_absent(rng, items, nullable):
    draws = numbers(rng, len(items))
    return [None if nullable and next(draws) % 5 == 1 else item for item in items]


def random_column(rng, tag, rows, version):
    shape = rng.choice(["", "", "", "[]", "[2]"] + (["?[]", "?[2]"] if version > 103 else []))
    column = tcbmodel.Column.of(tag, rng.choice(tcbmodel.ELEMENTS) + shape + rng.choice(["", "?"]))
    lengths = [(column.count or n % 4) if column.array else 1 for n in numbers(rng, rows)]
    scale = rng.choice([1, 1, -1.0, 0.25])
    items = [value(column.element, n, scale) for n in numbers(rng, sum(lengths))]
    if column.array:
        rest = iter(with_absent(rng, items, column.element_nullable))
        items = [[next(rest) for _ in range(length)] for length in lengths]
    column.values = with_absent(rng, items, column.nullable)
    return column


def convert(data, *options):
    command = [TOOL, "convert", "-", "-", *options]
    return subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True).stdout


def check_table(seed):
    rng = random.Random(seed)
    version = (103, 106, 107)[seed % 3]
    rows = rng.choice([0, 1, 2, 9, 64, 130, 500, 1025, 2500])
    columns = [random_column(rng, tag, rows, version) for tag in range(1, 7)]
    exported = tcbmodel.encode(columns, version)
    scrambled = tcbmodel.encode(columns, version, rng.choice)
    assert convert(scrambled, "--bare", "--layout", "small") == exported, f"seed {seed}: small"
    for layout in ("fast", "small", "raw"):
        read = tcbmodel.decode(convert(exported, "--layout", layout))[2]
        assert tcbmodel.json_lines(read) == tcbmodel.json_lines(columns), f"seed {seed}: {layout}"


def check_sealing():
    plain = Path(SHARED, "data/planes.tcb").read_bytes()
    key, mac_key = bytes(range(32)), bytes(range(100, 132))
    for name, content in (("key", key), ("mac", mac_key)):
        Path(name).touch(mode=0o600)
        Path(name).write_text(content.hex())
    encrypt, sign = ["--encrypt-with", "key"], ["--sign-with", "mac"]
    bare = ["--bare", "--layout", "small"]
    unsealed = convert(plain, *bare)
    assert convert(plain, *bare, *encrypt) == tcbmodel.seal(unsealed, key)
    assert convert(plain, *bare, *encrypt, *sign) == tcbmodel.seal(unsealed, key, mac_key)

    unsealed = convert(plain)
    assert convert(plain, *sign) == tcbmodel.seal(unsealed, None, mac_key)
    body = unsealed[38:]
    nonce = hmac.digest(key, b"tcbmap nonce" + hashlib.sha256(body).digest(), "sha256")[:12]
    encrypted = unsealed[:8] + b"\1\1" + nonce + bytes(16) + tcbmodel.chacha20(key, nonce, body)
    assert convert(plain, *encrypt, *sign) == tcbmodel.seal(encrypted, None, mac_key)


for table_seed in range(int(sys.argv[3]) if sys.argv[3:] else 60):
    check_table(table_seed)
check_sealing()
