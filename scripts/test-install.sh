#!/usr/bin/env bash
# Installs podfit as a user would, and runs the result away from the checkout: from the archive that `make package`
# wrote, and with cargo from the last commit. `archive` or `cargo` tries that way alone.
set -euo pipefail
cd "$(dirname "$0")/.."

checkout=$PWD
target=${CARGO_TARGET_DIR:-$PWD/target}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
  echo "error: $*" >&2
  exit 1
}

checksums() {
  if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi
}

# A first run, with no tool on PATH and an empty home. It must leave nothing there: what has no cache to fill is no
# slower on a cold machine.
try_binary() {
  local podfit=$1 home
  home=$(mktemp -d "$scratch/home.XXXXXX")
  cp "$checkout/examples/jvm-resize.yaml" "$scratch"
  (cd "$scratch" && env -i HOME="$home" TMPDIR="$home" "$podfit" check jvm-resize.yaml -o json >report.json)
  grep -Eq '"qosClass": ?"Burstable"' "$scratch/report.json" ||
    fail "$podfit did not report the example's QoS class: $(cat "$scratch/report.json")"
  rmdir "$home" || fail "$podfit wrote to its home folder"
}

from_archive() {
  mkdir "$scratch/archive"
  cd "$scratch/archive"
  cp "$target"/package/podfit-*.tar.gz* . || fail "there is no archive; run make package"
  checksums -c podfit-*.tar.gz.sha256 >/dev/null
  tar -xzf podfit-*.tar.gz --strip-components 1
  checksums -c SHA256SUMS >/dev/null

  try_binary "$PWD/podfit"
  local file module
  for file in podfit.wasm site/podfit.wasm; do
    module=$(checksums $file | cut -d ' ' -f 1)
    grep -q "$module" "$scratch/report.json" || fail "$file is not the module that the binary runs"
  done
  diff -r "$checkout/dist" site || fail "the archive's site is not the one that was built"
  try_binary "$PWD/kubectl-podfit"
  echo "podfit from the archive works."
}

from_cargo() {
  cd "$checkout"
  # A copy of the release build spares compiling wasmtime again. Cargo cannot tell this checkout's packages from the
  # commit's and would install the former, so their fingerprints are dropped.
  mkdir "$scratch/target"
  cp -pR "$target/release" "$scratch/target/"
  rm -rf "$scratch"/target/release/.fingerprint/{podfit,policy,plots}-*

  # The optimised build has been tested by now. What is left to show is that a commit holds all that a build needs.
  PODFIT_QUICK_MODULE=1 cargo install --git "file://$PWD" --locked --root "$scratch" --target-dir "$scratch/target" \
    --config profile.release.package.podfit.opt-level=0 --color never podfit 2>&1 | tee "$scratch/log"
  grep -q 'Compiling podfit' "$scratch/log" || fail "cargo reused this checkout's podfit instead of building the commit"

  try_binary "$scratch/bin/podfit"
  echo "podfit from cargo install works."
}

case ${1:-both} in
  archive) from_archive ;;
  cargo) from_cargo ;;
  both)
    from_archive
    from_cargo
    ;;
  *) fail "usage: $0 [archive | cargo]" ;;
esac
