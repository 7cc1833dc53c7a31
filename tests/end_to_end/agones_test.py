"""Runs the Fleet's command line against a stand-in for the Agones sidecar, written from its REST specification."""

import http.server
import os
import pathlib
import signal
import subprocess
import sys
import tempfile
import threading
import time

import yaml
from processes import Programs, free_port, wait_for

root = pathlib.Path(__file__).resolve().parents[2]
os.environ["PATH"] = f"{sys.argv[1]}:{os.environ['PATH']}"
taken = []
# Each fails once.
unavailable = {"/ready", "/shutdown"}


class Sidecar(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status = 200
        if self.path not in ("/ready", "/health", "/shutdown"):
            status = 404
        elif body != b"{}" or self.headers["Content-Type"] != "application/json":
            status = 400
        elif self.path in unavailable:
            unavailable.remove(self.path)
            status = 503
        if status != 503:
            taken.append(self.path if status == 200 else f"{status} {self.path}")
        self.send_response(status)
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"{}")

    def log_message(self, *details):
        pass


def start_sidecar(port):
    threading.Thread(target=http.server.HTTPServer(("127.0.0.1", port), Sidecar).serve_forever, daemon=True).start()


def a_match_is_reported(programs, folder):
    fleet = yaml.safe_load((root / "deploy/fleet.yaml").read_text())
    assert yaml.safe_load((root / "deploy/autoscaler.yaml").read_text())["spec"]["fleetName"] == fleet["metadata"]["name"]
    (container,) = fleet["spec"]["template"]["spec"]["template"]["spec"]["containers"]
    subprocess.run([root / "deploy/make-secrets", folder, folder / "clients", folder, "server", "ant", "bee"], check=True)
    (folder / "token").rename(folder / "admin.token")
    command = " ".join(container["command"] + container["args"]).replace("/secrets", str(folder))
    for theirs, ours in (("0.0.0.0:7777", "127.0.0.1:0"), ("0.0.0.0:9090", "127.0.0.1:0"), ("seconds=300", "seconds=1")):
        command = command.replace(theirs, ours)

    port = free_port()
    server = programs.start("server", command.split(), env=os.environ | {"AGONES_SDK_HTTP_PORT": str(port)})
    url = programs.await_log("server", r'(tls://[^"]+)"')
    programs.await_log("server", "(could not be reached for /ready)")
    start_sidecar(port)
    wait_for("health", lambda: "/ready" in taken and taken[-2:] == ["/health"] * 2)
    for name in ("ant", "bee"):
        programs.start(name, ["arena-client", url, "--trust", folder / "cert.pem", "--token-file", folder / f"clients/{name}.token"])
    assert server.wait(30) == 0
    assert [path for path in taken if path != "/health"] == ["/ready", "/shutdown"], taken
    assert taken[-1] == "/shutdown"


def health_stops_with_the_ticks(programs, folder):
    start_sidecar(port := free_port())
    server = programs.start("hanging", [sys.argv[2], "--listen=tcp://127.0.0.1:0", f"--hang-while={folder / 'hang'}"],
                            env=os.environ | {"AGONES_SDK_HTTP_PORT": str(port)})
    wait_for("health", lambda: "/health" in taken)
    (folder / "hang").touch()
    programs.await_log("hanging", "(hanging)")
    # One more may be sent for the ticks before that.
    count = len(taken) + 1
    time.sleep(3.5)
    assert len(taken) <= count, taken
    (folder / "hang").unlink()
    wait_for("health again", lambda: len(taken) > count)
    server.send_signal(signal.SIGTERM)
    assert server.wait(30) == 0


for case in (a_match_is_reported, health_stops_with_the_ticks):
    with tempfile.TemporaryDirectory() as scratch, Programs(pathlib.Path(scratch)) as started:
        (started.folder / "clients").mkdir()
        taken.clear()
        case(started, started.folder)
