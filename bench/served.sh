# shellcheck shell=bash
# shellcheck disable=SC2154  # scripts/common.sh sets root.
# For benchmarks in TypeScript that need a server. Sourced after scripts/common.sh, once the programs are built.

PATH=$root/build/bench/bin:$PATH
work=$(mktemp -d)
trap 'kill $(jobs -p); wait; rm -rf "$work"' EXIT

# compile_main BENCHMARK [ESBUILD_OPTION...]: makes $work/main.cjs of its main.ts.
compile_main() {
  "$root/web/node_modules/.bin/esbuild" "$root/bench/$1/main.ts" --platform=node --format=cjs --log-level=warning \
    --outfile="$work/main.cjs" "${@:2}"
}

# serve_new_world SETTINGS: serves $work/world, and sets url.
serve_new_world() {
  worldhold new "$work/world" --seed 1 >&2
  echo "$1" >>"$work/world/worldhold.toml"
  coproc worldhold serve "$work/world" --listen 127.0.0.1:0
  # shellcheck disable=SC2034  # It is for the caller.
  read -r _ url <&"${COPROC[0]}"
}
