#!/usr/bin/env bash
# Runs shellcheck on every file whose first line names a shell, since not all of them end in .sh.
set -euo pipefail
cd "$(dirname "$0")/.."

git grep --untracked -InE '^#!.*[/ ](ba)?sh( |$)' | awk -F : '$2 == 1 { print $1 }' | xargs -t shellcheck
