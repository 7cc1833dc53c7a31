"""For tests that run real programs on loopback."""

import contextlib
import re
import socket
import subprocess
import time


def wait_for(what, probe, seconds=30):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if found := probe():
            return found
        time.sleep(0.05)
    raise AssertionError(f"gave up waiting for {what}")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Programs(contextlib.ExitStack):
    """Kills whatever is still running at the end, and prints the logs."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder

    def start(self, name, command, stdout=subprocess.DEVNULL, **options):
        log = self.folder / f"{name}.log"
        with log.open("w") as file:
            process = self.enter_context(subprocess.Popen(command, stdout=stdout, stderr=file, **options))
        self.callback(lambda: print(f"{name}:\n{log.read_text()[-2000:]}"))
        self.callback(process.kill)
        return process

    def await_log(self, name, pattern):
        return wait_for(pattern, lambda: re.search(pattern, (self.folder / f"{name}.log").read_text()))[1]
