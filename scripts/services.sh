# shellcheck shell=bash
# For scripts that need NATS or PostgreSQL. Source processes.sh first.

# An address of its own lets a process that is started again have its old port.
address=127.$((SRANDOM % 250 + 1)).$((SRANDOM % 250)).1
# shellcheck disable=SC2034,SC2154
cluster=nats://$address:14222 store="postgresql:///postgres?host=$scratch/postgres&user=mayfly"

# Usage: start_postgres [FLAGS...]. Sets $postgres.
# shellcheck disable=SC2034,SC2120
start_postgres() {
  chmod o+x "$scratch"
  : >"$scratch/postgres.log"
  "$(dirname "${BASH_SOURCE[0]}")/postgres" "$scratch/postgres" "$@" >"$scratch/postgres.log" 2>&1 &
  postgres=$!
  await_text "$scratch/postgres.log" 'ready to accept connections' >/dev/null
}

# Usage: start_nats [FLAGS...]. Sets $nats.
# shellcheck disable=SC2034,SC2120
start_nats() {
  : >"$scratch/nats.log"
  PATH=$PATH:/usr/sbin nats-server --addr "$address" --port 14222 "$@" >"$scratch/nats.log" 2>&1 &
  nats=$!
  await_text "$scratch/nats.log" 'Server is ready' >/dev/null
}

# Usage: stop SIGNAL PROCESS
stop() {
  kill "-$1" "$2"
  wait "$2" 2>/dev/null || true
}

# SIGKILL would leave PostgreSQL's shared memory behind.
before_exit() {
  [[ -z ${postgres:-} ]] || stop QUIT "$postgres" 2>/dev/null || true
  [[ -z ${nats:-} ]] || stop KILL "$nats" 2>/dev/null || true
}
