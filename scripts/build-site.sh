#!/usr/bin/env bash
# Puts dist/ together from what cargo has built. Run it through `make site`.
set -euo pipefail
cd "$(dirname "$0")/.."

profile=${1:-page}
target=${CARGO_TARGET_DIR:-$PWD/target}
bindings=$target/page-bindings
bundle=(esbuild --bundle --minify --target=es2022 --log-level=warning --outdir=dist)

rm -rf dist
mkdir dist

wasm-bindgen --target web --no-typescript --omit-default-module-path --remove-name-section \
  --out-dir "$bindings" "$target/wasm32-unknown-unknown/$profile/page.wasm"
# wasm-bindgen lists a module among the imports once for each function that is taken from it.
"${bundle[@]}" --format=esm --alias:page-bindings="$(cd "$bindings" && pwd)/page.js" \
  --alias:podfit=./web-ui/js --log-override:duplicate-object-key=silent web-ui/js/main.ts
"${bundle[@]}" --format=iife web-ui/js/worker/{worker,plugin-worker}.ts
"${bundle[@]}" web-ui/style.css

cp "$bindings/page_bg.wasm" dist/page.wasm
cp index.html web-ui/icon.svg dist/
"$target/release/podfit" module -o dist/podfit.wasm
