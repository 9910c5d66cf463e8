#!/usr/bin/env bash
# Writes target/package/podfit-VERSION-PLATFORM.tar.gz and its checksum. Run it through `make package`.
set -euo pipefail
cd "$(dirname "$0")/.."

target=${CARGO_TARGET_DIR:-$PWD/target}
podfit=$target/release/podfit
version=$("$podfit" --version | awk 'NR == 1 { print $2 }')
name=podfit-$version-$(rustc --print host-tuple)
folder=$target/package/$name

checksums() {
  if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi
}

if [[ ${PODFIT_QUICK_MODULE:-} == 1 ]]; then
  echo "warning: PODFIT_QUICK_MODULE is set, so this archive is slow; do not release it" >&2
fi

rm -rf "$target/package"
mkdir -p "$folder"
cp "$podfit" LICENSE README.md "$folder"
ln -s podfit "$folder/kubectl-podfit"
"$podfit" module -o "$folder/podfit.wasm"
cp -R dist "$folder/site"
git ls-files -z docs examples schemas | tar -cf - --null -T - | tar -xf - -C "$folder"

cd "$folder"
sums=$(find . -type f | LC_ALL=C sort | while read -r file; do checksums "${file#./}"; done)
echo "$sums" >SHA256SUMS

cd ..
tar -czf "$name.tar.gz" --owner=0 --group=0 --numeric-owner "$name"
rm -rf "$name"
checksums "$name.tar.gz" >"$name.tar.gz.sha256"
echo "Wrote $PWD/$name.tar.gz"
