# shellcheck shell=bash
# Sourced by run and check: builds the program and the scripts.
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=scripts/common.sh
source "$here/../../scripts/common.sh"

samples=$root/../shared/samples
if [[ ! -f $samples/truth.json ]]; then
  echo "This needs the sample files in $samples" >&2
  exit 1
fi
install_packages "$root/scripts/packages/run.txt"
install_npm_packages "$here"
"$here/node_modules/.bin/tsc" --project "$here" >&2
build bench worldhold
