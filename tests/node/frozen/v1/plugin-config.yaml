apiVersion: podfit/v1
kind: Config
kubeVersion: "1.34"
plugins:
  - path: plugin.wasm
    settings: {maxCores: 4, teams: [shop]}
