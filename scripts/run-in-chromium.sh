#!/usr/bin/env bash
# Cargo's runner for wasm-bindgen tests. They can fetch any file under the repository's root, which is served to them.
set -euo pipefail
cd "$(dirname "$0")/.."

chromium=$(scripts/tools.sh chromium-path)
CHROMEDRIVER=$(scripts/tools.sh chromedriver-path)
WASM_BINDGEN_TEST_WEBDRIVER_JSON=$(mktemp)
trap 'rm -f "$WASM_BINDGEN_TEST_WEBDRIVER_JSON"' EXIT

node -e '
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-gpu", "--disable-sync"];
  console.log(JSON.stringify({ "goog:chromeOptions": { binary: process.argv[1], args } }));
' "$chromium" >"$WASM_BINDGEN_TEST_WEBDRIVER_JSON"

export CHROMEDRIVER WASM_BINDGEN_TEST_WEBDRIVER_JSON WASM_BINDGEN_TEST_TIMEOUT=${WASM_BINDGEN_TEST_TIMEOUT:-180}
wasm-bindgen-test-runner "$@"
