apiVersion: podfit/v1
kind: Config
rules:
  team/max-cpu: error
plugins:
  - path: team.wasm
    sha256: 0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
    settings: {maxCpu: 4}
webhook:
  deny:
    rules: [hpa-vpa-loop]
    severity: error
    resizeOutcomes: [restart, infeasible]
