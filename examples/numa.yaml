# A packet router with a budget of 6 CPUs. The data plane has 4 to itself, and the others share what is left.
apiVersion: v1
kind: Pod
metadata:
  name: router
  namespace: edge
spec:
  resources:
    requests: {cpu: "6", memory: 8Gi}
    limits: {cpu: "6", memory: 8Gi}
  initContainers:
    - name: metrics
      image: registry.example/metrics:1
      restartPolicy: Always
  containers:
    - name: dataplane
      image: registry.example/dataplane:3
      resources:
        requests: {cpu: "4", memory: 6Gi}
        limits: {cpu: "4", memory: 6Gi}
    - name: control
      image: registry.example/control:3
      resources:
        requests: {cpu: 500m, memory: 256Mi}
        limits: {cpu: "1", memory: 1Gi}
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
featureGates:
  PodLevelResourceManagers: true
topologyManagerPolicy: single-numa-node
topologyManagerScope: pod
cpuManagerPolicy: static
reservedSystemCPUs: "0,8"
memoryManagerPolicy: Static
systemReserved: {memory: 924Mi}
reservedMemory:
  - numaNode: 0
    limits: {memory: 1Gi}
---
apiVersion: podfit/v1
kind: Scenario
spec:
  nodes:
    - topology:
        numaNodes: 2
        coresPerNumaNode: 4
        threadsPerCore: 2
        memoryPerNumaNode: 32Gi
