"""For tests that run the command lines of docker-compose.yml and deploy/ as plain processes."""

import os
import pathlib
import signal
import subprocess
import sys

root = pathlib.Path(__file__).resolve().parents[2]
os.environ["PATH"] = f"{sys.argv[1]}:{root / 'deploy'}:{os.environ['PATH']}:/usr/sbin"


def start_nats(programs, arguments, port):
    programs.start("nats", ["nats-server", *arguments, "--addr=127.0.0.1", f"--port={port}"])
    programs.await_log("nats", "(Server is ready)")


def start_postgres(programs, arguments, environment, port):
    """Does what the image's entry point does with its arguments and variables."""
    assert (environment["POSTGRES_USER"], environment["POSTGRES_DB"]) == ("mayfly", "postgres")
    if os.geteuid() == 0:
        subprocess.run(["chown", "--recursive", "65534:65534", programs.folder], check=True)
    command = [root / "scripts/postgres", environment["PGDATA"], *arguments, "-h", "127.0.0.1", "-p", str(port)]
    process = programs.start("postgres", command, env=os.environ | environment)
    programs.callback(process.wait)
    programs.callback(process.send_signal, signal.SIGQUIT)
    programs.await_log("postgres", "(ready to accept connections)")
