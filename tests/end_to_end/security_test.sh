#!/usr/bin/env bash
# Usage: security_test.sh CASE BIN_FOLDER [SCHEME]. Certificates, tokens and bad links, with the programs as a user runs them.
set -euo pipefail
# shellcheck source=scripts/processes.sh
source "$(dirname "$0")/../../scripts/processes.sh"
bin=$2 encrypted=${3:-tls}
cd "$scratch"

pin=$("$bin/mayfly" cert 2>/dev/null)
openssl rand -hex 32 >secret

# Usage: start_secure_server FLAG...
start_secure_server() {
  scheme=$encrypted start_server "$bin/arena-server" --cert-file cert.pem --key-file key.pem --token-key-file secret --audience arena "$@"
}

token() { "$bin/mayfly" token --token-key-file secret --audience arena "$@"; }

AMatchOverTlsSurvivesABadLink() {
  # The server waits out the grace if Bob leaves while his link is down.
  start_secure_server --players 2 --seconds 4 --resume-grace 8 --capture match.mayfly
  token ann >ann.token
  "$bin/arena-client" "$url" --trust cert.pem --token-file ann.token >ann.out &
  local ann=$!
  TOKEN=$(token bob) "$bin/arena-client" "$url" --fingerprint "$pin" --token-variable TOKEN \
    --link-delay-ms 30 --link-jitter-ms 20 --link-cut-every 2 >bob.out
  wait "$ann"
  await_text server.log 'bob is back'
  wait "$server"
  [[ $(cat ann.out bob.out | grep -cx "$(grep '^state ' server.out)") == 2 ]] || fail "the bots' state differs"
  ! zstd -dc match.mayfly | cat - server.log | grep -qaF -e "$(cat secret)" -f ann.token || fail "a secret was written down"
}

AnotherLibrarysTokensAndOursAgree() {
  openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out signing.pem
  openssl pkey -in signing.pem -pubout -out public.pem
  start_secure_server --token-key-file public.pem
  for pair in "HS256 secret secret" "ES256 signing.pem public.pem"; do
    read -r algorithm signing checking <<<"$pair"
    /usr/bin/python3 -c 'import jwt, sys, time
print(jwt.encode({"sub": "ann", "aud": ["arena"], "exp": time.time() + 60, "attributes": ["red"]},
                 open(sys.argv[2]).read().strip(), sys.argv[1]))' "$algorithm" "$signing" >theirs
    expect 0 '*"ann"*"red"*' "$bin/mayfly" watch "$url" --ticks 1 --trust cert.pem --token-file theirs
    expect 0 bob /usr/bin/python3 -c 'import jwt, sys
print(jwt.decode(sys.argv[3], open(sys.argv[2]).read().strip(), [sys.argv[1]], audience="arena")["sub"])' \
      "$algorithm" "$checking" "$("$bin/mayfly" token bob --token-key-file "$signing" --audience arena)"
  done
}

OpensslAgreesWithTheCertificateAndTheHandshake() {
  [[ $(stat --format=%a key.pem) == 600 ]] || fail "others can read the key"
  expect 1 'cannot create key.pem: File exists' "$bin/mayfly" cert
  start_secure_server
  expect 0 '*TLSv1.3*Verification: OK*' \
    openssl s_client -brief -connect "${url#tls://}" -CAfile cert.pem -verify_hostname localhost </dev/null
  token ann >ann.token
  pin=$(openssl x509 -in cert.pem -noout -fingerprint -sha256)
  expect 0 '*Connected*' "$bin/mayfly" watch "$url" --ticks 1 --fingerprint "$pin" --token-file ann.token
}

StrangersAreToldWhy() {
  expect 1 '*needs tls:// and tokens*--allow-insecure*' "$bin/arena-server" --listen tcp://0.0.0.0:0
  start_secure_server
  pin=$("$bin/mayfly" cert --cert-file other.pem --key-file other.key 2>/dev/null)
  expect 1 '*not trusted: self-signed*' "$bin/arena-client" "$url"
  await_text server.log 'did not get in: .*TLS'
  expect 1 '*pinned fingerprint*' "$bin/arena-client" "$url" --fingerprint "$pin"
  expect 1 '*needs a token*' "$bin/arena-client" "$url" --trust cert.pem
  # Over quic:// nothing is on the TCP port, which may be another test's.
  [[ $encrypted == quic ]] || expect 1 '*TLS*' "$bin/arena-client" "tcp://${url#tls://}"
}

BotsEachTakeAToken() {
  start_secure_server
  token 'bot-{n}' --count 20 >tokens
  expect 2 '*a token of its own*' "$bin/mayfly" bots "$url" --count 21 --trust cert.pem --token-file tokens
  "$bin/mayfly" bots "$url" --count 20 --seconds 0.5 --trust cert.pem --token-file tokens
  await_text server.log 'bot-20 joined'
}

"$1"
