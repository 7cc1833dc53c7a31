# shellcheck shell=bash
# For scripts that run servers and clients. It gives them a scratch folder, and ends what they leave running.

scratch=$(mktemp -d)
before_exit() { :; }
# A client may end by itself as its server is killed, and kill then fails.
trap 'before_exit; jobs -pr | xargs -r kill -KILL 2>/dev/null || true; rm -rf "$scratch"' EXIT

fail() {
  echo "$*" >&2
  exit 1
}

# Usage: await_text FILE PATTERN. Prints the first match, once there is one.
await_text() {
  for _ in {1..400}; do
    grep -som1 -- "$2" "$1" && return
    sleep 0.05
  done
  fail "'$2' did not appear in: $(cat "$1")"
}

# $TRANSPORT is for running a whole script over another scheme. Its clients then trust the certificate by default.
credentials=()
if [[ ${TRANSPORT:=tcp} != tcp && $TRANSPORT != ws ]]; then
  export SSL_CERT_FILE=$scratch/transport.pem
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=test \
    -addext subjectAltName=IP:127.0.0.1 -out "$SSL_CERT_FILE" -keyout "$scratch/transport.key" 2>/dev/null
  credentials=(--cert-file "$SSL_CERT_FILE" --key-file "$scratch/transport.key")
fi

# Usage: start_server COMMAND... Runs it on a free port, under $scheme if that is set, and sets $server and $url.
# shellcheck disable=SC2034
start_server() {
  : >"$scratch/server.log"
  "$@" "${credentials[@]}" --listen "${scheme:-$TRANSPORT}://127.0.0.1:0" >"$scratch/server.out" 2>"$scratch/server.log" &
  server=$!
  url=$(await_text "$scratch/server.log" "${scheme:-$TRANSPORT}://.*")
}

# Usage: expect STATUS PATTERN COMMAND... The pattern is for standard output and error together.
expect() {
  local wanted=$1 pattern=$2 output status=0
  shift 2
  output=$("$@" 2>&1) || status=$?
  # shellcheck disable=SC2053
  [[ $status == "$wanted" && $output == $pattern ]] || fail "$* gave status $status and: $output"
}
