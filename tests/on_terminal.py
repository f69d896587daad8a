"""Runs a command whose stdout is a pseudo-terminal, and copies what it shows.

Usage: on_terminal.py COLUMNS COMMAND...
"""

import errno
import fcntl
import os
import pty
import struct
import subprocess
import sys
import termios
import tty

screen, terminal = pty.openpty()
tty.setraw(terminal)
fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, int(sys.argv[1]), 0, 0))
command = subprocess.Popen(sys.argv[2:], stdout=terminal)
os.close(terminal)
try:
    while shown := os.read(screen, 65536):
        sys.stdout.buffer.write(shown)
except OSError as error:
    # This is how Linux says that the other end is closed.
    if error.errno != errno.EIO:
        raise
sys.exit(command.wait())
