#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Writes a SYNTHETIC timer recording of arm64.c, with a thread in each function on a CPU of its own.

Usage: arm64-recording.py PROGRAM ADDRESS OUTPUT

PROGRAM is linked so that its addresses are its file offsets. ADDRESS, in hex, is that of the pair.
"""
import struct
import subprocess
import sys

PID, SAMPLES, PERIOD_NS, REGISTERS = 7, 2000, 250_000, 33
LDADD, LDADD_MASK = 0xF820_0000, 0xFF20_FC00
FEATURE_ARCH = 6


def record(kind: int, body: bytes) -> bytes:
    return struct.pack("<IHH", kind, 2, 8 + len(body)) + body


def stalled_registers(image: bytes, function: int, address: int) -> list:
    """Just after the function's atomic add to that address."""
    at = function
    while (word := struct.unpack_from("<I", image, at)[0]) & LDADD_MASK != LDADD:
        at += 4
    registers = [0] * (REGISTERS - 1) + [at + 4]
    registers[word >> 5 & 31] = address
    return registers


def main(program: str, pair: str, output: str) -> None:
    with open(program, "rb") as file:
        image = file.read()
    symbols = {line.split()[-1]: int(line.split()[0], 16)
               for line in subprocess.check_output(["nm", program], text=True).splitlines()}
    threads = [stalled_registers(image, symbols[name], int(pair, 16) + 8 * n)
               for n, name in enumerate(("add_left", "add_right"))]

    path = program.encode() + bytes(8 - len(program.encode()) % 8)
    data = record(10, struct.pack("<IIQQQ24xII", PID, PID, 0, len(image), 0, 5, 2) + path)
    for n in range(SAMPLES):
        cpu, registers = n % 2, threads[n % 2]
        data += record(9, struct.pack(f"<QIIQQQQ{REGISTERS}Q", registers[-1], PID, PID + cpu,
                                      (n + 1) * PERIOD_NS // 2, cpu, PERIOD_NS, 2, *registers))

    # cpu-clock, with IP, TID, TIME, CPU, PERIOD and REGS_USER.
    attr = struct.pack("<IIQQQ48xQ", 1, 128, 0, PERIOD_NS, 0x1187, (1 << REGISTERS) - 1).ljust(144, b"\0")
    data_at, arch = 104 + len(attr), struct.pack("<I8s", 8, b"aarch64")
    with open(output, "wb") as out:
        out.write(b"PERFILE2" + struct.pack("<9Q24x", 104, 144, 104, 144, data_at, len(data), 0, 0,
                                            1 << FEATURE_ARCH))
        out.write(attr + data + struct.pack("<QQ", data_at + len(data) + 16, len(arch)) + arch)


if __name__ == "__main__":
    main(*sys.argv[1:])
