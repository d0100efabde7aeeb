# SPDX-License-Identifier: GPL-2.0-only
"""Types a line and a tab into a shell on a terminal, and prints the line that results.

Usage: press-tab.py bash|zsh FIRST_COMMAND LINE"""
import os
import pty
import re
import signal
import sys

shell, first_command, line = sys.argv[1:]
child, terminal = pty.fork()
if not child:
    os.environ["TERM"] = "dumb"
    os.execvp(shell, [shell, "--norc" if shell == "bash" else "-f"])


def ask(keys, pattern):
    os.write(terminal, keys.encode())
    screen = ""
    while not (match := re.search(pattern, screen)):
        screen += os.read(terminal, 4096).decode(errors="replace")
    return match


signal.alarm(30)
ask(f"set -o emacs; {first_command}; PS1=ready$((1 + 1))\n", "ready2")
# Ctrl-A and Ctrl-E put the line in quotes, so that it is printed and not run.
print(ask(f"{line}\t\x01printf '<%s>%s\\n' '\x05' end\n", r"<(perfline.*?)[ /]?>end")[1])
os.kill(child, signal.SIGKILL)
os.waitpid(child, 0)
