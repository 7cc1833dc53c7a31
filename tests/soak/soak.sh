#!/usr/bin/env bash
# Usage: soak.sh MINUTES PART... Divides the time between the parts, each of which repeats its jobs with new seeds. It
# needs the builds that `./run soak` makes. A part ends at its first failure, whose log is kept in build/soak/.
set -euo pipefail
cd "$(dirname "$0")/../.."
minutes=$1 parts=("${@:2}")
share=$((minutes * 60 / ${#parts[@]}))
logs=$PWD/build/soak/$(date +%Y%m%d-%H%M%S)-$$
seed=${MAYFLY_SEED:-$((SRANDOM % 1000000000))}
mkdir -p "$logs"
echo "The first seed is $seed, and the logs are in $logs."
declare -A counts=() durations=()
# `timeout` gives a job a process group of its own, which Ctrl-C does not reach.
trap 'jobs -pr | xargs -r kill; wait' EXIT

# Usage: job COUNT UNIT COMMAND... Runs it on the next COUNT seeds. Each job runs once, and again while there is time.
job() {
  local unit=$2 start=$SECONDS log=$logs/$part.log
  [[ ! -v failure ]] || return 0
  [[ ! -v "durations[$unit]" ]] || ((start + ${durations[$unit]} < deadline)) || return 0
  # Twice the part's time, and time for a slow machine, is a hang.
  MAYFLY_SEED=$seed MAYFLY_SEEDS=$1 timeout --kill-after 20 $((2 * share + 600)) "${@:3}" &>"$log" </dev/null &
  if ! wait $! || compgen -G "$logs/race.*" >/dev/null; then
    failure="MAYFLY_SEED=$seed MAYFLY_SEEDS=$1 ${*:3}"
    tail --lines=40 "$log" >&2
    return 0
  fi
  counts[$unit]=$((${counts[$unit]:-0} + $1)) durations[$unit]=$((SECONDS - start))
  seed=$((seed + $1)) has_run=true
}

simulators() {
  job 100 "seeds of the simulator" build/tests/bin/simulator --gtest_filter='*.TheContractHolds*'
  job 20 "seeds of the action simulator" build/tests/bin/action_simulator
  job 40 "seeds of a shared world" build/tests/bin/world_tests --gtest_filter='WorldSimulator.*'
}

fuzzers() {
  local names name
  mapfile -t names < <(scripts/fuzz --list)
  local seconds=$((share / (${#names[@]} + 2) + 1))
  job 2000 "seeds of the TypeScript fuzzer" node tests/client/web/dist/tests/client/web/fuzz_test.js
  for name in "${names[@]}"; do
    [[ ! -v "counts[runs of the fuzzer $name]" ]] || continue
    job 1 "runs of the fuzzer $name" scripts/fuzz "$seconds" "$name"
    [[ ! -v "counts[runs of the fuzzer $name]" ]] ||
      counts[runs of the fuzzer $name]=$(sed -n 's/.*Done \([0-9]*\) runs.*/\1/p' "$logs/$part.log")
  done
}

# Usage: kill_loops BUILD_FOLDER
kill_loops() {
  job 10 "kills on SQLite, on each transport" "$1/tests/bin/crash_test"
  job 12 "faults of room hosts on PostgreSQL" scripts/fleet "$1/bin" 12
  job 8 "faults of a shared world on PostgreSQL" scripts/world "$1/bin" 8
}

clients() {
  local seconds=$((share > 40 ? share - 20 : 20))
  [[ ! -v "counts[seconds of mixed clients]" ]] || return 0
  job "$seconds" "seconds of mixed clients" tests/soak/mixed_clients.sh build build/bin "$seconds"
  [[ -v failure ]] || cat "$logs/$part.log"
}

races() {
  local -x TSAN_OPTIONS="log_path=$logs/race"
  job 1 "runs of the tests of threads" env -u MAYFLY_SEEDS ctest --preset races
  job 60 "seconds of mixed clients" tests/soak/mixed_clients.sh build build-races/bin 60
  kill_loops build-races
}

status=0
for part in "${parts[@]}"; do
  echo "$part, for $share s:"
  deadline=$((SECONDS + share)) counts=() durations=() has_run=true
  while $has_run; do
    has_run=false
    case $part in
      simulators) simulators ;;
      fuzzers) fuzzers ;;
      kills) kill_loops build ;;
      clients) clients ;;
      races) races ;;
    esac
  done
  for unit in "${!counts[@]}"; do printf '%12d %s\n' "${counts[$unit]}" "$unit"; done | sort --key=2
  if [[ -v failure ]]; then
    echo "It has failed: $failure"
    for report in "$logs"/race.*; do [[ ! -e $report ]] || mv "$report" "$logs/found-${report##*/}"; done
    status=1
    unset failure
  fi
done
exit $status
