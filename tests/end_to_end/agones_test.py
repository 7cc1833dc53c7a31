"""Runs the files of deploy/ against a stand-in for the Agones sidecar, written from its REST specification."""

import copy
import http.server
import json
import os
import pathlib
import signal
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request

import yaml
from deployment import root, start_nats, start_postgres
from processes import Programs, free_port, wait_for

STATES = {"/ready": "Ready", "/allocate": "Allocated", "/shutdown": "Shutdown"}


class Handler(http.server.BaseHTTPRequestHandler):
    def answer(self, status, value):
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def read_body(self):
        assert self.headers["Content-Type"] == "application/json"
        return json.loads(self.rfile.read(int(self.headers["Content-Length"])))

    def do_GET(self):
        assert self.path == "/gameserver"
        counters = {name: {key: str(number) for key, number in counter.items()} for name, counter in self.server.counters.items()}
        ports = [{"name": "game", "port": self.server.game_port}]
        self.answer(200, {"status": {"state": self.server.state, "address": "127.0.0.1", "ports": ports, "counters": counters}})

    def do_POST(self):
        assert self.read_body() == {} and self.path in {*STATES, "/health"}
        if self.path in self.server.unavailable:
            self.server.unavailable.remove(self.path)
            return self.answer(503, {})
        self.server.state = STATES.get(self.path, self.server.state)
        self.server.calls.append(self.path)
        self.answer(200, {})

    def do_PATCH(self):
        counter = self.server.counters[self.path.removeprefix("/v1beta1/counters/")]
        counter["count"] = int(self.read_body()["count"])
        assert counter["count"] <= counter["capacity"]
        self.answer(200, {})

    def log_message(self, *details):
        pass


class Sidecar(http.server.HTTPServer):
    def __init__(self, port=0, counters=None, game_port=7777):
        super().__init__(("127.0.0.1", port), Handler)
        self.state, self.counters, self.game_port = "Scheduled", copy.deepcopy(counters or {}), game_port
        self.calls = []
        # Each fails once.
        self.unavailable = set(STATES)
        self.environment = os.environ | {"AGONES_SDK_HTTP_PORT": str(self.server_port)}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, *details):
        self.calls.append(f"a bad request: {sys.exc_info()[1]!r}")

    def await_state(self, state):
        wait_for(state, lambda: self.state == state)

    def changes(self):
        return [path for path in self.calls if path != "/health"]


def containers_in(name):
    """The first container of each document that has any, by its name."""
    found = {}
    for document in yaml.safe_load_all((root / "deploy" / name).read_text()):
        spec = document["spec"]
        while "template" in spec:
            spec = spec["template"]["spec"]
        found |= {container["name"]: container for container in spec.get("containers", [])}
    return found


def the_fleet_reports_its_rooms(programs, folder):
    fleet = next(yaml.safe_load_all((root / "deploy/fleet.yaml").read_text()))
    scaling = yaml.safe_load((root / "deploy/autoscaler.yaml").read_text())["spec"]
    counters = fleet["spec"]["template"]["spec"]["counters"]
    assert scaling["fleetName"] == fleet["metadata"]["name"] and scaling["policy"]["counter"]["key"] in counters
    containers = containers_in("fleet.yaml") | containers_in("services.yaml")
    ports = {name: free_port() for name in ("0.0.0.0:7777", "0.0.0.0:9090", "nats:4222", "postgres:5432")}

    def translate(text):
        for theirs, port in ports.items():
            text = text.replace(theirs, f"127.0.0.1:{port}")
        return text.replace("/secrets", str(folder)).replace("/store/", f"{folder}/")

    def arguments_of(name):
        return [translate(word) for word in containers[name].get("command", []) + containers[name]["args"]]

    subprocess.run(["make-secrets", folder, folder / "clients", folder, "fleet", "127.0.0.1"], check=True)
    start_nats(programs, arguments_of("nats"), ports["nats:4222"])
    environment = {each["name"]: translate(each["value"]) for each in containers["postgres"]["env"]}
    start_postgres(programs, arguments_of("postgres"), environment, ports["postgres:5432"])

    sidecar = Sidecar(counters=counters, game_port=ports["0.0.0.0:7777"])
    host = programs.start("host", [*arguments_of("host"), "--allocation-timeout=1"], env=sidecar.environment)
    sidecar.await_state("Ready")
    probe = containers["host"]["readinessProbe"]["httpGet"]
    assert urllib.request.urlopen("http://" + translate(f"0.0.0.0:{probe['port']}") + probe["path"]).status == 200

    client = [f"tls://127.0.0.1:{sidecar.game_port}", "--trust", folder / "cert.pem", "--server-name=fleet"]
    player = programs.start("player", ["mayfly", "watch", *client, "--room-type=match", "--token-file", folder / "clients/bot1.token"])
    wait_for("the counts", lambda: [counter["count"] for counter in sidecar.counters.values()] == [1, 1])
    sidecar.await_state("Allocated")
    player.terminate()
    sidecar.await_state("Ready")
    assert [counter["count"] for counter in sidecar.counters.values()] == [0, 0]
    host.terminate()
    assert host.wait(30) == 0
    assert sidecar.changes() == ["/ready", "/allocate", "/ready", "/shutdown"], sidecar.calls


def a_match_is_reported(programs, folder):
    port = free_port()
    command = ["arena-server", "--listen=tcp://127.0.0.1:0", "--players=2", "--seconds=3", "--allocation-timeout=1"]
    server = programs.start("server", command, env=os.environ | {"AGONES_SDK_HTTP_PORT": str(port)})
    url = programs.await_log("server", r"(tcp://\S+)")
    programs.await_log("server", "(could not be reached for /ready)")
    sidecar = Sidecar(port)
    wait_for("health", lambda: "/ready" in sidecar.calls and sidecar.calls[-2:] == ["/health"] * 2)
    bots = programs.start("bots", ["arena-client", url, "--bots=2"])
    assert server.wait(30) == 0 and bots.wait(30) == 0
    assert sidecar.changes() == ["/ready", "/allocate", "/shutdown"], sidecar.calls
    assert sidecar.calls[-1] == "/shutdown"


def an_allocated_server_whose_players_never_come_shuts_down(programs, folder):
    sidecar = Sidecar()
    server = programs.start("unused", ["arena-server", "--listen=tcp://127.0.0.1:0", "--allocation-timeout=0.5"], env=sidecar.environment)
    wait_for("three pings", lambda: sidecar.calls.count("/health") >= 3)
    assert sidecar.state == "Ready"
    sidecar.state = "Allocated"
    assert server.wait(30) == 0
    assert sidecar.changes() == ["/ready", "/shutdown"], sidecar.calls


def health_stops_with_the_ticks(programs, folder):
    sidecar = Sidecar()
    command = [sys.argv[2], "--listen=tcp://127.0.0.1:0", f"--hang-while={folder / 'hang'}"]
    server = programs.start("hanging", command, env=sidecar.environment)
    wait_for("health", lambda: "/ready" in sidecar.calls and "/health" in sidecar.calls)
    (folder / "hang").touch()
    programs.await_log("hanging", "(hanging)")
    # One more may be sent for the ticks before that.
    count = len(sidecar.calls) + 1
    time.sleep(3.5)
    assert len(sidecar.calls) <= count, sidecar.calls
    (folder / "hang").unlink()
    wait_for("health again", lambda: len(sidecar.calls) > count)
    server.send_signal(signal.SIGTERM)
    assert server.wait(30) == 0


for case in (
    the_fleet_reports_its_rooms,
    a_match_is_reported,
    an_allocated_server_whose_players_never_come_shuts_down,
    health_stops_with_the_ticks,
):
    with tempfile.TemporaryDirectory() as scratch, Programs(pathlib.Path(scratch)) as started:
        (started.folder / "clients").mkdir()
        case(started, started.folder)
