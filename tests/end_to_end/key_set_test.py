"""Usage: key_set_test.py BIN_FOLDER. An identity provider's keys and tokens, as PyJWT makes them."""

import http.server
import json
import os
import pathlib
import ssl
import subprocess
import sys
import tempfile
import threading
import time

import jwt
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from processes import Programs

os.environ["PATH"] = f"{sys.argv[1]}:{os.environ['PATH']}"
ISSUER = "https://login.example/realms/game"
keys = {
    "RS256": rsa.generate_private_key(65537, 2048),
    "ES256": ec.generate_private_key(ec.SECP256R1()),
    "EdDSA": ed25519.Ed25519PrivateKey.generate(),
}
fetches = []


def publish(*algorithms):
    def web_key(algorithm):
        key = keys[algorithm].public_key()
        if algorithm != "ES256":
            return json.loads(jwt.algorithms.get_default_algorithms()[algorithm].to_jwk(key))
        x, y = (jwt.utils.base64url_encode(n.to_bytes(32, "big")).decode() for n in (key.public_numbers().x, key.public_numbers().y))
        return {"kty": "EC", "crv": "P-256", "x": x, "y": y}

    listed = [web_key(algorithm) | {"kid": algorithm} for algorithm in algorithms]
    text = json.dumps({"keys": [{"kty": "oct", "k": "c2VjcmV0", "kid": "secret"}, *listed]}, indent=1)
    (folder / "jwks.json").write_text("\ufeff" + text, newline="\r\n")


class Provider(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        fetches.append(self.path)
        body = (folder / "jwks.json").read_bytes()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *details):
        pass


def token(algorithm, kid=None, key=None, **claims):
    claims = {"sub": "ann", "aud": "arena", "iss": ISSUER, "exp": time.time() + 60, "realm": {"roles": ["red"]}} | claims
    return jwt.encode(claims, key or keys[algorithm], algorithm, {"kid": kid or algorithm})


def join(url, text):
    command = ["mayfly", "watch", url, "--ticks=1", "--kind=Connected", "--token-variable=TOKEN"]
    return subprocess.run(command, env=os.environ | {"TOKEN": text}, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout


def serve(name, *flags, trust="cert.pem"):
    command = ["arena-server", "--listen=tcp://127.0.0.1:0", "--audience=arena", f"--issuer={ISSUER}", "--attributes-claim=realm.roles"]
    return programs.start(name, [*command, *flags], cwd=folder, env=os.environ | {"SSL_CERT_FILE": trust})


def check(url, text, expected):
    assert expected in (found := join(url, text)), f"expected {expected}, but got {found}"


with tempfile.TemporaryDirectory() as scratch, Programs(folder := pathlib.Path(scratch)) as programs:
    for name in ("", "other-"):
        subprocess.run(["mayfly", "cert", f"--cert-file={name}cert.pem", f"--key-file={name}key.pem"], cwd=folder, check=True)
    provider = http.server.HTTPServer(("127.0.0.1", 0), Provider)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "cert.pem", folder / "key.pem")
    provider.socket = context.wrap_socket(provider.socket, server_side=True)
    threading.Thread(target=provider.serve_forever, daemon=True).start()
    address = f"127.0.0.1:{provider.server_port}/certs"

    publish("RS256")
    for name, source, trust, error in (
        ("plain", f"http://{address}", "cert.pem", "must be https"),
        ("untrusted", f"https://{address}", "other-cert.pem", "not trusted"),
    ):
        assert serve(name, f"--jwks={source}", trust=trust).wait(30) == 1
        programs.await_log(name, f"({error})")

    for name, source in (("file", "jwks.json"), ("url", f"https://{address}")):
        publish("RS256", "ES256")
        server = serve(name, f"--jwks={source}")
        url = programs.await_log(name, r"(tcp://\S+)")
        for algorithm in ("RS256", "ES256"):
            check(url, token(algorithm), '"red"')
        check(url, token("RS256", iss="https://evil.example"), "issuer")
        check(url, token("RS256", kid="ES256"), "not signed with a key")
        check(url, token("HS256", kid="secret", key="secret"), "not signed with a key")

        publish("EdDSA")
        check(url, token("EdDSA"), '"red"')
        check(url, token("RS256"), "not signed with a key")
        (folder / "jwks.json").write_text("<html>down</html>")
        check(url, token("RS256"), "not signed with a key")
        check(url, token("EdDSA"), '"red"')
        server.terminate()
    assert 2 <= len(fetches) <= 6, fetches

    for algorithm in ("RS256", "EdDSA"):
        (folder / algorithm).write_bytes(keys[algorithm].public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo))
    serve("pem", "--token-key-file=RS256", "--token-key-file=EdDSA")
    url = programs.await_log("pem", r"(tcp://\S+)")
    for algorithm in ("RS256", "EdDSA"):
        check(url, token(algorithm), '"red"')
