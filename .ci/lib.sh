# shellcheck shell=bash
# Sourced by every suite: moves to the project root and installs outside tools on demand.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Tools are kept between runs, outside the checkout.
TOOLS=${KEM_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/kemd-tools}
mkdir -p "$TOOLS"

# The folder of full known-answer files, which are not part of the repository.
export KEM_VECTORS=${KEM_VECTORS:-$PWD/../shared/vectors}

# need_apt PACKAGE...: installs the Debian packages that are missing.
need_apt() {
  local package missing=()
  for package; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  flock "$TOOLS/apt.lock" apt-get update -qq
  DEBIAN_FRONTEND=noninteractive flock "$TOOLS/apt.lock" \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# need_conda NAME PACKAGE...: installs conda-forge packages in $TOOLS/NAME and puts them on PATH.
need_conda() {
  local prefix=$TOOLS/$1
  shift
  if [[ $(cat "$prefix/.packages" 2>/dev/null) != "$*" ]]; then
    rm -rf "$prefix"
    micromamba create -q -y -p "$prefix" -c conda-forge "$@"
    echo "$*" >"$prefix/.packages"
  fi
  PATH=$prefix/bin:$PATH
}

# need_pip NAME PACKAGE...: the same for Python packages, in a virtual environment.
need_pip() {
  local prefix=$TOOLS/$1
  shift
  if [[ $(cat "$prefix/.packages" 2>/dev/null) != "$*" ]]; then
    python3 -m venv --clear "$prefix"
    "$prefix/bin/pip" install -q --disable-pip-version-check "$@"
    echo "$*" >"$prefix/.packages"
  fi
  PATH=$prefix/bin:$PATH
}

# still_offers LIST: fails unless standard input, which is sorted, has every line of a released list.
still_offers() {
  local gone
  gone=$(LC_ALL=C comm -23 "$1" -)
  [[ -z $gone ]] || { printf 'Released, and now gone or changed:\n%s\n' "$gone" >&2 && false; }
}
