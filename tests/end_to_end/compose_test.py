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
from collections import defaultdict

import yaml
from deployment import root, start_nats, start_postgres
from processes import Programs, free_port, wait_for

compose = yaml.safe_load((root / "docker-compose.yml").read_text())
services = compose["services"]
hosts = [name for name in services if services[name]["command"].startswith("fleet-host")]
# By service and port.
ports = defaultdict(free_port)


def translate(service, text):
    """A path that the service has no volume for stays as it is, and so fails."""
    mounts = {volume.split(":")[1]: folder / volume.split(":")[0] for volume in services[service]["volumes"]}
    address = re.compile(rf"(0\.0\.0\.0|127\.0\.0\.1|{'|'.join(services)}):(\d{{4}})\b")
    text = address.sub(lambda found: f"127.0.0.1:{ports[found[1] if found[1] in services else service, found[2]]}", text)
    return re.sub(f"(?<![\\w/])({'|'.join(mounts)})", lambda found: str(mounts[found[1]]), text)


def command_of(name):
    return shlex.split(translate(name, services[name]["command"]))


def environment_of(name):
    return {key: translate(name, value) for key, value in services[name].get("environment", {}).items()}


def start(name, program=(), **options):
    return programs.start(name, [*program, *command_of(name)], env=os.environ | environment_of(name), **options)


def make_secrets():
    subprocess.run([*command_of("secrets"), "127.0.0.1"], check=True)


def await_health(name):
    command = [translate(name, word) for word in services[name]["healthcheck"]["test"][1:]]
    wait_for(f"{name} to be healthy", lambda: subprocess.run(command, capture_output=True).returncode == 0)


def ask_prometheus(query):
    url = f"http://127.0.0.1:{ports['prometheus', '9091']}/api/v1/query?query={urllib.parse.quote(query)}"
    with urllib.request.urlopen(url) as answer:
        return sum(float(series["value"][1]) for series in json.load(answer)["data"]["result"])


def audit():
    settings = environment_of(hosts[0])
    export = ["mayfly", "store", "export", settings["MAYFLY_STORE"], "--store-password-file", settings["MAYFLY_STORE_PASSWORD_FILE"]]
    command = ["jq", "--slurpfile", "bots", folder / "bots.out", "--from-file", root / "examples/fleet/audit.jq"]
    assert b"All 12 players" in subprocess.check_output(command, input=subprocess.check_output(export))


def check_runtime_packages():
    dockerfile = (root / "Dockerfile").read_text().split()
    for program in ("fleet-host", "fleet-bots", "mayfly", "mayfly-server"):
        headers = subprocess.check_output(["readelf", "--dynamic", f"{sys.argv[1]}/{program}"], text=True)
        for library in re.findall(r"NEEDED.*\[(lib(?!asan|ubsan|tsan).*)\]", headers):
            owners = re.findall(r"^[^:]+", subprocess.check_output(["dpkg", "--search", f"*/{library}"], text=True), re.M)
            assert set(owners) & {*dockerfile, "libc6", "libgcc-s1"}, f"the image lacks {owners} for {program}"


with tempfile.TemporaryDirectory() as scratch, Programs(folder := pathlib.Path(scratch)) as programs:
    if "bookworm" in pathlib.Path("/etc/os-release").read_text():
        check_runtime_packages()
    for volume in compose["volumes"] | {"deploy": None}:
        (folder / volume).mkdir()
    (folder / "deploy/prometheus.yml").write_text(translate("prometheus", (root / "deploy/prometheus.yml").read_text()))

    make_secrets()
    start_nats(programs, command_of("nats"), ports["nats", "4222"])
    start_postgres(programs, command_of("postgres"), environment_of("postgres"), ports["postgres", "5432"])
    await_health("postgres")
    # A second start keeps the passwords that the services have.
    make_secrets()
    running = [start(name) for name in hosts]
    for name in hosts:
        await_health(name)
    with (folder / "bots.out").open("w") as output:
        running.insert(0, start("bots", stdout=output))
    start("prometheus", ["prometheus"])
    await_health("prometheus")
    wait_for("a scrape of three hosts", lambda: ask_prometheus("up") == 3)
    wait_for("matches on three hosts", lambda: ask_prometheus('mayfly_rooms_started_total{room_type="match"} > bool 0') == 3)
    assert ask_prometheus("mayfly_store_commits_total") > 0

    for process in running:
        process.terminate()
        assert process.wait(30) == 0
    audit()
    for line in (folder / "host1.log").read_text().splitlines():
        assert json.loads(line).keys() == {"time", "level", "logger", "message"}
