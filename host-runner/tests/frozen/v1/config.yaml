apiVersion: podfit/v1
kind: Config
kubeVersion: "1.34"
featureGates:
  PodLevelResources: true
paths: [apps]
exclude: ["**/*.draft.yaml"]
failOn: info
rules:
  odd-unit: info
  duplicate-key: off
ignore:
  - rules: [invalid-*]
    paths: [apps/vendor/**]
    kind: Pod
    namespace: default
    name: db*
    reason: Not ours
