# shellcheck shell=bash
# Sourced by the scripts. Progress goes to standard error, so that standard output holds results alone.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# install_packages LIST...: installs the missing ones of the Debian packages that the files name, one a line.
install_packages() {
  local package missing=() as_root=()
  local -A installed=()
  while read -r package; do installed[$package]=1; done < <(
    dpkg-query --show --showformat='${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p'
  )
  while read -r package; do
    [[ -n ${installed[$package]:-} ]] || missing+=("$package")
  done < <(sort -u "$@")
  ((${#missing[@]})) || return 0
  echo "Installing Debian packages: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}" </dev/null >&2
}

# install_npm_packages FOLDER: installs what the folder's package-lock.json names, unless that is there already.
install_npm_packages() {
  # Looked for as commands, since Node from elsewhere conflicts with Debian's packages.
  command -v node >/dev/null || install_packages <(echo nodejs)
  command -v npm >/dev/null || install_packages <(echo npm)
  local installed=$1/node_modules/.installed-lock.json
  cmp -s "$1/package-lock.json" "$installed" && return
  echo "Installing npm packages in $1" >&2
  (cd "$1" && npm ci --ignore-scripts --loglevel=error >&2)
  cp "$1/package-lock.json" "$installed"
}

# configure PRESET [CMAKE_OPTION...]
configure() {
  cmake -S "$root" --preset "$@" --log-level=WARNING >/dev/null
}

# build PRESET [TARGET...]: silent when all is up to date. Scripts started together take turns.
build() {
  local preset=$1
  shift
  mkdir -p "$root/build"
  (
    cd "$root" || exit
    flock 9
    [[ -f build/$preset/build.ninja ]] || configure "$preset"
    cmake --build --preset "$preset" --parallel "$(nproc)" --target "${@:-all}" 9>&- </dev/null |
      sed -u '/^ninja: no work to do/d; /Re-checking globbed directories/d' >&2
  ) 9>"$root/build/$preset.lock"
}

# install_lua_tools: puts StyLua and the Lua language server on the path. Debian has neither, so without micromamba
# it says that their checks are skipped, and fails.
install_lua_tools() {
  PATH=$root/build/lua-tools/bin:$PATH
  [[ ! -x $root/build/lua-tools/bin/stylua ]] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "Skipped: Lua's formatter and type checker come from conda-forge, which takes micromamba." >&2
    return 1
  fi
  echo "Installing StyLua and the Lua language server in build/lua-tools" >&2
  micromamba create --quiet --yes --prefix "$root/build/lua-tools" --channel conda-forge \
    stylua=2.5 lua-language-server=3.17 >&2 || exit
}
