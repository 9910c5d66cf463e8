# Logs each request of a service account as it arrives, so that a test can see all that podfit asked for.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [ResponseStarted, ResponseComplete]
rules:
  - level: Metadata
    userGroups: ["system:serviceaccounts"]
