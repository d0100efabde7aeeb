# SPDX-License-Identifier: GPL-2.0-only
"""Contends for the GIL, or for a threading.Lock, while two threads idle on an Event and a Queue.

Usage: threads.py gil|lock. Prints the nanoseconds waited for the Lock.
"""
import queue
import sys
import threading
import time

lock = threading.Lock()
waits = []


def compute():
    end = time.monotonic() + 0.5
    while time.monotonic() < end:
        pass


def take_turns():
    for _ in range(8):
        start = time.monotonic_ns()
        with lock:
            waits.append(time.monotonic_ns() - start)
            time.sleep(0.04)
        time.sleep(0.01)


def start(target):
    thread = threading.Thread(target=target)
    thread.start()
    return thread


stop, jobs = threading.Event(), queue.Queue()
idlers = [start(stop.wait), start(jobs.get)]
for worker in [start({"gil": compute, "lock": take_turns}[sys.argv[1]]) for _ in range(2)]:
    worker.join()
stop.set()
jobs.put(None)
print(sum(waits))
