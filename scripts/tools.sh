#!/usr/bin/env bash
# Gets a tool if it is missing. The Makefile calls this with .tools/bin on PATH.
set -euo pipefail
cd "$(dirname "$0")/.."

fail() {
  echo "error: $*" >&2
  exit 1
}

get_wasm_target() {
  local target=wasm32-unknown-unknown
  [[ -d $(rustc --print target-libdir --target $target) ]] && return
  command -v rustup >/dev/null || fail "Rust's $target target is missing, and so is rustup. Install one of them."
  rustup target add $target
}

# A debug build is done minutes sooner, and is fast enough. The tool's lock file comes first, since the newest version of
# a library may need a newer Rust. It fails where a registry no longer offers a version that it names.
install_crate() {
  local install=(env -u CARGO_TARGET_DIR CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0
    cargo install --debug --force --root .tools "$@")
  "${install[@]}" --locked || "${install[@]}"
}

# The tool and the library must be of one version, so Cargo.lock pins both.
get_wasm_bindgen() {
  local version
  version=$(awk -F '"' '$0 == "name = \"wasm-bindgen\"" { getline; print $2 }' Cargo.lock)
  if [[ $(wasm-bindgen --version 2>/dev/null) == "wasm-bindgen $version"* ]] &&
    command -v wasm-bindgen-test-runner >/dev/null; then
    return
  fi
  # Its default feature is TLS, which loopback does not need.
  install_crate wasm-bindgen-cli --version "=$version" --no-default-features
}

get_cargo_fuzz() {
  command -v c++ >/dev/null || fail "libFuzzer needs a C++ compiler on PATH."
  command -v cargo-fuzz >/dev/null || install_crate cargo-fuzz --version ^0.13
}

chromium_path() {
  local name
  for name in ${CHROMIUM:+"$CHROMIUM"} chromium chromium-browser google-chrome; do
    command -v "$name" && return
    [[ $name != "${CHROMIUM:-}" ]] || fail "CHROMIUM is set to $CHROMIUM, which is not a program."
  done
  return 1
}

chromedriver_path() {
  command -v "${CHROMEDRIVER:-chromedriver}" && return
  [[ -z ${CHROMEDRIVER:-} ]] || fail "CHROMEDRIVER is set to $CHROMEDRIVER, which is not a program."
  return 1
}

get_browser() {
  chromium_path >/dev/null && chromedriver_path >/dev/null && return
  local advice="The tests need Chromium and its chromedriver. Put both on PATH (on Debian: apt-get install chromium"
  advice+=" chromium-driver), or name them in CHROMIUM and CHROMEDRIVER."
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  command -v apt-get >/dev/null || fail "$advice"
  if ((EUID != 0)); then
    sudo -n true 2>/dev/null || fail "$advice"
    apt=(sudo -n "${apt[@]}")
  fi
  echo "Installing chromium and chromium-driver with apt-get" >&2
  # An unrelated package source that is down fails the update, and need not fail the install.
  "${apt[@]}" update || true
  "${apt[@]}" install --yes --no-install-recommends chromium chromium-driver >/dev/null || fail "$advice"
}

# Takes an environment's name, its packages and its programs, each list as one word. Only the programs that are missing
# are linked into .tools/bin, since the packages bring others that must not shadow the system's.
get_from_conda_forge() {
  local prefix=$PWD/.tools/$1 packages programs program missing=()
  read -ra packages <<<"$2"
  read -ra programs <<<"$3"
  for program in "${programs[@]}"; do
    command -v "$program" >/dev/null || missing+=("$program")
  done
  ((${#missing[@]})) || return 0
  command -v micromamba >/dev/null ||
    fail "Not on PATH: ${missing[*]}. Put them there, or install micromamba, which gets them from conda-forge ($2)."
  echo "Installing $2 from conda-forge" >&2
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${packages[@]}" >/dev/null
  mkdir -p .tools/bin
  for program in "${missing[@]}"; do
    ln -sf "../$1/bin/$program" ".tools/bin/$program"
  done
}

get_control_plane() {
  local program
  for program in openssl curl python3; do
    command -v $program >/dev/null || fail "The test API server needs $program on PATH."
  done
  get_from_conda_forge control-plane "etcd kubernetes-server=1.34 kubernetes-client=1.34" "etcd kube-apiserver kubectl"
}

case ${1:-} in
  wasm-target) get_wasm_target ;;
  wasm-bindgen) get_wasm_bindgen ;;
  cargo-fuzz) get_cargo_fuzz ;;
  browser) get_browser ;;
  control-plane) get_control_plane ;;
  conftest) get_from_conda_forge conftest conftest conftest ;;
  opa) get_from_conda_forge opa opa opa ;;
  chromium-path) chromium_path || fail "Chromium is not on PATH." ;;
  chromedriver-path) chromedriver_path || fail "chromedriver is not on PATH." ;;
  *) fail "usage: $0 TOOL, where TOOL is one of the cases at the end of this file" ;;
esac
