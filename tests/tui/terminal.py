"""The real `fieldkit` command in a real pseudo-terminal, with what it draws read back through an emulator."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time

import pyte


class Terminal:
    def __init__(self, *arguments, size=(80, 24), command=(sys.executable, "-m", "fieldkit")):
        self.screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.screen)
        self.fd, child = pty.openpty()
        fcntl.ioctl(child, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))
        environment = {key: value for key, value in os.environ.items() if key not in ("COLUMNS", "LINES", "NO_COLOR")}
        self.process = subprocess.Popen(
            [*command, *map(str, arguments)],
            stdin=child,
            stdout=child,
            stderr=child,
            env=environment | {"TERM": "xterm-256color", "PYTHONUTF8": "1"},
            start_new_session=True,
        )
        os.close(child)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.kill()
        os.close(self.fd)

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def send(self, keys):
        os.write(self.fd, keys.encode())

    def paste(self, text):
        self.send(f"\x1b[200~{text}\x1b[201~")

    def read(self, timeout):
        """Take in one lot of output. Returns when it arrived, or None if nothing came."""
        if not select.select([self.fd], [], [], timeout)[0]:
            return None
        arrived = time.perf_counter()
        try:
            output = os.read(self.fd, 1 << 16)
        except OSError:  # the other end has closed
            return None
        self.feed(output)
        return arrived if output else None

    def feed(self, output):
        self._stream.feed(output)

    def drain(self, quiet=0.05):
        while self.read(quiet):
            pass

    def wait_for(self, text, timeout=60):
        """Read until the screen shows `text`. Returns when the output that completed it arrived."""
        deadline, arrived = time.monotonic() + timeout, None
        while text not in self.text:
            arrived = self.read(0.2)
            ended = arrived is None and self.process.poll() is not None
            assert not ended and time.monotonic() < deadline, f"never saw {text!r} in:\n{self.text}"
        return arrived

    def quit(self):
        self.send("\x11")
        deadline = time.monotonic() + 30
        while self.process.poll() is None:
            self.read(0.05)
            assert time.monotonic() < deadline, f"did not quit:\n{self.text}"
        self.drain(0)
        return self.process.returncode

    def kill(self):
        self.process.kill()
        self.process.wait()
