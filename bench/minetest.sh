# shellcheck shell=bash
# Sourced after scripts/common.sh. Sets $minetest_server.

# Installing minetest-server would start a public server, so the package is only unpacked.
# shellcheck disable=SC2154
install_packages "$root/bench/minetest-packages.txt"
if [[ ! -d $root/build/minetest/usr ]]; then
  mkdir -p "$root/build/minetest"
  (cd "$root/build/minetest" && apt-get download -qq minetest-server && dpkg-deb --extract minetest-server_*.deb .) >&2
fi
# shellcheck disable=SC2034
minetest_server=$root/build/minetest/usr/lib/minetest/minetestserver
