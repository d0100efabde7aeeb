"""Writes a synthetic recording of a kernel whose release is "9.9".

Each line of the input is one record, with numbers in hexadecimal:
    map START LENGTH OFFSET BUILD-ID PATH
    ksymbol START LENGTH FLAGS NAME
    sample ADDRESS
"""
import struct
import sys

MMAP2, SAMPLE, KSYMBOL, ATTR, FEATURE = 10, 9, 17, 64, 80
KERNEL, HAS_BUILD_ID, OS_RELEASE = 1, 1 << 14, 4
IP_TID_TIME, SAMPLE_ID_ALL = 7, 1 << 18


def write(kind, misc, body):
    sys.stdout.buffer.write(struct.pack("=IHH", kind, misc, len(body) + 8) + body)


def padded(text):
    return text.encode() + bytes(8 - len(text) % 8)


sys.stdout.buffer.write(b"PERFILE2" + struct.pack("=Q", 16))
write(ATTR, 0, struct.pack("=IIQQQQQ16xQ", 1, 64, 0, 1, IP_TID_TIME, 0, SAMPLE_ID_ALL, 1))
write(FEATURE, 0, struct.pack("=QI12s", OS_RELEASE, 12, b"9.9"))
for time, line in enumerate(sys.stdin, 1):
    verb, *words = line.split()
    numbers = [int(word, 16) for word in words[:3]]
    stamp = struct.pack("=IIQ", 0, 0, time)
    if verb == "map":
        build = bytes.fromhex(words[3])
        body = struct.pack("=iIQQQB3x20sII", -1, 0, *numbers, len(build), build, 5, 2)
        write(MMAP2, KERNEL | HAS_BUILD_ID, body + padded(words[4]) + stamp)
    elif verb == "ksymbol":
        body = struct.pack("=QIHH", numbers[0], numbers[1], 1, numbers[2])
        write(KSYMBOL, 0, body + padded(words[3]) + stamp)
    else:
        write(SAMPLE, KERNEL, struct.pack("=Q", numbers[0]) + stamp)
