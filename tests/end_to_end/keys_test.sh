#!/usr/bin/env bash
# Usage: keys_test.sh CASE BIN_FOLDER SCHEME. Keys and certificates as other programs make them, and their reloading.
set -euo pipefail
# shellcheck source=scripts/processes.sh
source "$(dirname "$0")/../../scripts/processes.sh"
PATH=$2:$PATH
scheme=$3
cd "$scratch"

# Usage: issue NAME ISSUER EXTENSION [DAYS]. Makes NAME.pem and NAME.key, which are self-signed if ISSUER is NAME.
issue() {
  local signer=(-CA "$2.pem" -CAkey "$2.key")
  [[ $1 != "$2" ]] || signer=(-key "$1.key")
  openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj "/CN=$1" -keyout "$1.key" -out request 2>/dev/null
  openssl x509 -req -in request "${signer[@]}" -days "${4:-1}" -extfile <(echo "$3") -out "$1.pem" 2>/dev/null
}
authority=basicConstraints=critical,CA:TRUE
loopback=subjectAltName=IP:127.0.0.1

# Usage: join FLAG...
join() { mayfly watch "$url" --ticks 1 --kind Connected --payload ann "$@"; }

# Usage: serve CERTIFICATE KEY. In place of the last server.
serve() {
  if [[ -v server ]]; then kill "$server" && wait "$server"; fi
  start_server arena-server --cert-file "$1" --key-file "$2"
}

AnyCertificateOfTheChainCanBeTrusted() {
  issue root root $authority
  issue middle root $authority
  issue sibling root $authority
  issue leaf middle $loopback
  cat leaf.pem middle.pem >chain.pem
  cat chain.pem root.pem >full.pem
  for shown in chain.pem full.pem; do
    serve $shown leaf.key
    for trusted in root middle leaf chain full; do expect 0 '*Connected*' join --trust $trusted.pem; done
    expect 1 '*not trusted*' join --trust sibling.pem
  done

  issue elsewhere middle subjectAltName=DNS:example.com
  serve elsewhere.pem elsewhere.key
  for trusted in middle elsewhere; do expect 1 '*IP address mismatch*' join --trust $trusted.pem; done

  # A server's certificate vouches for that server alone.
  issue forged leaf $loopback
  cat forged.pem chain.pem >shown.pem
  serve shown.pem forged.key
  expect 1 '*not trusted*' join --trust leaf.pem

  for name in first second; do mayfly cert --cert-file $name.pem --key-file $name.key; done
  cat first.pem second.pem >both.pem
  for name in first second; do
    serve $name.pem $name.key
    expect 0 '*Connected*' join --trust both.pem
  done
}

AnExpiredCertificateKeepsAServerFromStarting() {
  issue root root $authority
  issue leaf root $loopback -1
  expect 1 '*the certificate in leaf.pem expired on 2* UTC, so clients would refuse it' \
    arena-server --listen "$scheme://127.0.0.1:0" --cert-file leaf.pem --key-file leaf.key
}

# Usage: reload PATTERN. Waits until the log has it anew.
reload() {
  local lines
  lines=$(wc -l <server.log)
  kill -HUP "$server"
  for _ in {1..200}; do
    tail --lines="+$((lines + 1))" server.log | grep -- "$1" && return
    sleep 0.05
  done
  fail "'$1' did not appear in: $(cat server.log)"
}

SighupReloadsCertificatesAndKeys() {
  for name in old new; do
    issue $name $name $loopback
    openssl rand -hex 32 >$name.secret
    mayfly token $name --token-key-file $name.secret --audience arena >$name.token
  done
  issue expired expired $loopback -1
  for kind in pem key secret; do cp old.$kind live.$kind; done
  start_server arena-server --cert-file live.pem --key-file live.key --token-key-file live.secret --audience arena \
    --admin 127.0.0.1:0 --admin-token-file live.secret
  local scrape=(curl --silent --noproxy '*' "$(await_text server.log 'http://[0-9.:]*')/metrics" --oauth2-bearer)
  mayfly token stays --token-key-file old.secret --audience arena >stays.token
  mayfly watch "$url" --trust old.pem --token-file stays.token --kind Disconnected >told &
  await_text server.log 'stays joined'

  cp new.pem live.pem
  echo short >live.secret
  reload 'did not reload the token keys.*under 32 bytes'
  await_text server.log 'did not reload the certificate.*is not the key of'
  await_text server.log 'did not reload the admin token'
  cp expired.pem live.pem
  cp expired.key live.key
  reload 'did not reload the certificate.*expired on'
  expect 0 '*Connected*' join --trust old.pem --token-file old.token
  expect 0 '*mayfly_*' "${scrape[@]}" "$(cat old.secret)"

  for kind in pem key secret; do cp new.$kind live.$kind; done
  reload 'reloaded the token keys'
  expect 0 '*Connected*' join --trust new.pem --token-file new.token
  expect 1 '*not trusted*' join --trust old.pem --token-file new.token
  expect 1 '*not signed with a key*' join --trust new.pem --token-file old.token
  expect 0 '*mayfly_*' "${scrape[@]}" "$(cat new.secret)"
  expect 0 'send the admin token*' "${scrape[@]}" "$(cat old.secret)"
  [[ ! -s told ]] || fail "The client that was in was told: $(cat told)"
}

NoFormOfAPublicKeyIsASecret() {
  mkdir forms
  mayfly cert
  /usr/bin/python3 - <<'PYTHON'
import base64, json, pathlib
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

def encode(data): return base64.b64encode(data).decode()
def encode_url(data): return base64.urlsafe_b64encode(data).decode().rstrip("=")

keys = [key.public_key() for key in (rsa.generate_private_key(65537, 2048), ec.generate_private_key(ec.SECP256R1()),
                                     ec.generate_private_key(ec.SECP384R1()), ed25519.Ed25519PrivateKey.generate())]
point = keys[1].public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
modulus = keys[0].public_numbers().n.to_bytes(256, "big")
web_key = json.dumps({"keys": [{"kty": "RSA", "n": encode_url(modulus), "e": "AQAB"}]})
binaries = [point, point[1:], web_key.encode(), keys[0].public_bytes(Encoding.DER, PublicFormat.PKCS1),
            x509.load_pem_x509_certificate(pathlib.Path("cert.pem").read_bytes()).public_bytes(Encoding.DER)]
forms = [web_key, json.dumps(web_key), encode_url(modulus), "https://login.example/realms/game/protocol/openid-connect/certs",
         f"<RSAKeyValue><Modulus>{encode(modulus)}</Modulus><Exponent>AQAB</Exponent></RSAKeyValue>"]
for key in keys:
    pem = key.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
    ssh = key.public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).decode()
    body = pem.decode().splitlines()[1:-1]
    binaries += [key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo), pem, "".join(body).encode()]
    forms += [ssh + " ann@home", ssh.split()[1], " ".join(body), "\\n".join(body), "PUBLIC_KEY=" + "".join(body),
              json.dumps({"realm": "game", "public_key": "".join(body)})]
for data in binaries:
    forms += [encode(data), encode_url(data), f'"{encode(data)}"', data.hex(), "0x" + data.hex(), data.hex(":").upper()]
for number, text in enumerate(forms):
    pathlib.Path(f"forms/{number}").write_text(text + "\n")
PYTHON
  for form in forms/*; do
    expect 1 "*$form looks like a public key*" timeout 5 arena-server --listen tcp://127.0.0.1:0 --token-key-file "$form" --audience arena
  done
  expect 2 '*looks like a public key*' mayfly token ann --token-key-file forms/0 --audience arena
}

"$1"
