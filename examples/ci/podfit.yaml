# Save as .podfit.yaml at the top of the repository.
apiVersion: podfit/v1
kind: Config
kubeVersion: "1.34"
paths: [manifests]
exclude: ["**/testdata"]
rules:
  replicas-under-hpa: error
  duplicate-object: off
ignore:
  - rules: [memory-needs-restart]
    paths: [manifests/vendor]
    reason: Reported upstream
