"""Runs the command lines of docker-compose.yml as plain processes, with folders for volumes and loopback for the network."""

import json
import os
import pathlib
import re
import shlex
import subprocess
import sys
import tempfile
import urllib.parse
import urllib.request

import yaml
from processes import Programs, free_port, wait_for

root = pathlib.Path(__file__).resolve().parents[2]
os.environ["PATH"] = f"{sys.argv[1]}:{root / 'deploy'}:{os.environ['PATH']}"
services = yaml.safe_load((root / "docker-compose.yml").read_text())["services"]
ports = {port: free_port() for port in ("7777", "9090", "9091")}


def translate(service, text):
    """A path that the service has no volume for stays as it is, and so fails."""
    mounts = {volume.split(":")[1]: folder / volume.split(":")[0] for volume in services[service]["volumes"]}
    text = re.sub(r"(0\.0\.0\.0|127\.0\.0\.1|server):(\d{4})\b", lambda found: f"127.0.0.1:{ports[found[2]]}", text)
    return re.sub(f"(?<![\\w/])({'|'.join(mounts)})", lambda found: str(mounts[found[1]]), text)


def start(name, program=()):
    service = services[name]
    environment = {key: translate(name, value) for key, value in service.get("environment", {}).items()}
    return programs.start(name, [*program, *shlex.split(translate(name, service["command"]))], env=os.environ | environment)


def await_health(name):
    command = [translate(name, word) for word in services[name]["healthcheck"]["test"][1:]]
    wait_for(f"{name} to be healthy", lambda: subprocess.run(command, capture_output=True).returncode == 0)


def ask_prometheus(query):
    with urllib.request.urlopen(f"http://127.0.0.1:{ports['9091']}/api/v1/query?query={urllib.parse.quote(query)}") as answer:
        return sum(float(series["value"][1]) for series in json.load(answer)["data"]["result"])


def takedowns():
    export = json.loads(subprocess.check_output(["mayfly", "store", "export", folder / "store/arena.db"]))
    (board,) = (entity["components"]["arena.Leaderboard"] for entity in export["entities"])
    return sum(board.get("takedowns", {}).values())


def check_runtime_packages():
    dockerfile = (root / "Dockerfile").read_text().split()
    for program in ("arena-server", "arena-worker", "arena-client", "mayfly", "mayfly-server"):
        headers = subprocess.check_output(["readelf", "--dynamic", f"{sys.argv[1]}/{program}"], text=True)
        for library in re.findall(r"NEEDED.*\[(lib(?!asan|ubsan|tsan).*)\]", headers):
            owners = re.findall(r"^[^:]+", subprocess.check_output(["dpkg", "--search", f"*/{library}"], text=True), re.M)
            assert set(owners) & {*dockerfile, "libc6", "libgcc-s1"}, f"the image lacks {owners} for {program}"


with tempfile.TemporaryDirectory() as scratch, Programs(folder := pathlib.Path(scratch)) as programs:
    if "bookworm" in pathlib.Path("/etc/os-release").read_text():
        check_runtime_packages()
    for volume in yaml.safe_load((root / "docker-compose.yml").read_text())["volumes"] | {"deploy": None}:
        (folder / volume).mkdir()
    (folder / "deploy/prometheus.yml").write_text(translate("prometheus", (root / "deploy/prometheus.yml").read_text()))

    assert start("secrets").wait() == 0
    server = start("server")
    await_health("server")
    clients = [start(name) for name in services if "arena-" in services[name]["command"] and name != "server"]
    start("prometheus", ["prometheus"])
    await_health("prometheus")
    wait_for("a scrape of three players", lambda: ask_prometheus('mayfly_clients{state="player"}') == 3)
    assert ask_prometheus("up") == 1
    assert ask_prometheus('mayfly_clients{state="worker"}') == 1
    assert ask_prometheus("mayfly_tick_duration_seconds_count") > 0
    wait_for("a takedown in the store", takedowns, seconds=90)

    server.terminate()
    assert server.wait() == 0
    for client in clients:
        client.wait(10)
    for line in (folder / "server.log").read_text().splitlines():
        assert json.loads(line).keys() == {"time", "level", "logger", "message"}

    before = takedowns()
    assert start("secrets").wait() == 0
    server = start("server")
    await_health("server")
    server.terminate()
    assert server.wait() == 0
    assert takedowns() == before
    captures = list((folder / "captures").iterdir())
    assert len(captures) == 2
    for capture in captures:
        assert json.loads(subprocess.check_output(["mayfly", "info", capture, "--json"]))["whole"]
