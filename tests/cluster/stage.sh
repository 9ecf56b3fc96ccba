# shellcheck shell=bash
# A cluster of real processes in a temporary folder, for the fault test and the benchmark. `worldhold` is on the path.
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"

stage=$(mktemp -d)
chmod 711 "$stage"
cd "$stage" || exit
declare -A pids=() urls=()
# What the services are started through, and where NATS listens.
on_hub=()
nats_address=127.0.0.1:-1
postgres_settings=(max_connections=200)

clear_stage() {
  kill -KILL "${pids[@]}" 2>/dev/null || true
  wait 2>/dev/null
  "$root/scripts/postgres" stop "$stage/postgres"
  rm -rf "$stage"
}

# within SECONDS COMMAND...: runs it until it succeeds.
within() {
  local deadline=$((SECONDS + $1))
  until "${@:2}"; do
    ((SECONDS < deadline)) || { echo "This never came to hold: ${*:2}" >&2 && return 1; }
    sleep 0.02
  done
}

start_postgres() {
  # shellcheck disable=SC2034 # For those who source this.
  database=$("${on_hub[@]}" "$root/scripts/postgres" start "$stage/postgres" "${postgres_settings[@]}")
}

start_nats() {
  rm -f nats.log
  "${on_hub[@]}" /usr/sbin/nats-server --addr "${nats_address%:*}" --port "${nats_address##*:}" --log nats.log &
  pids[nats]=$!
  within 20 grep -qs 'Server is ready' nats.log
  nats_address=${nats_address%:*}:$(sed -n 's/.*client connections on .*://p' nats.log)
}

# start_server NAME COMMAND...: the command serves, and prints its URL.
start_server() {
  rm -f "$1.out"
  "${@:2}" >"$1.out" 2>>"$1.log" &
  pids[$1]=$!
  within 30 grep -qs listening "$1.out" || { cat "$1.log" >&2 && return 1; }
  urls[$1]=$(cut -d' ' -f2 "$1.out")
}

# stop_process NAME SIGNAL
stop_process() {
  kill "-$2" "${pids[$1]}"
  wait "${pids[$1]}" 2>/dev/null || true
  unset "pids[$1]"
}

# metric NAME SERVER...: the sum.
metric() {
  local server
  for server in "${@:2}"; do
    "${on_hub[@]}" curl --silent --max-time 2 --oauth2-bearer "$(tail -n 1 "$server/admin")" "${urls[$server]}/metrics" || true
  done |
    awk -v name="worldhold_$1" '$1 == name { sum += $2 } END { print sum + 0 }'
}
