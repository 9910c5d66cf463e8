# Save as .github/workflows/podfit.yaml, and set the variables PODFIT_GIT_URL and PODFIT_COMMIT in the repository.
name: podfit
on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  security-events: write

jobs:
  podfit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false

      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/podfit
          key: podfit-${{ runner.os }}-${{ runner.arch }}-${{ vars.PODFIT_COMMIT }}

      - name: Install podfit
        if: steps.cache.outputs.cache-hit != 'true'
        env:
          URL: ${{ vars.PODFIT_GIT_URL }}
          COMMIT: ${{ vars.PODFIT_COMMIT }}
        run: |
          rustup target add wasm32-unknown-unknown
          cargo install --locked --git "$URL" --rev "$COMMIT" podfit

      - name: Annotate the findings, and fail on errors
        run: podfit check manifests -o github

      - name: Write SARIF
        if: ${{ !cancelled() }}
        run: podfit check manifests -o sarif --fail-on never > podfit.sarif

      # Needs code scanning, which a private repository may lack.
      - if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: podfit.sarif

      # A pull request is checked out as a merge, whose first parent is the base.
      - name: Check out the base
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        run: git worktree add "$RUNNER_TEMP/base" HEAD^

      - name: Summarise what applying the change does
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        run: podfit diff "$RUNNER_TEMP/base/manifests" manifests -o markdown --fail-on never >> "$GITHUB_STEP_SUMMARY"
