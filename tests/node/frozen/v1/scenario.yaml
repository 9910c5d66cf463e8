# Every field that a Scenario had in podfit/v1's first release. It is about cluster.yaml.
apiVersion: podfit/v1
kind: Scenario
metadata: {name: everything}
spec:
  kubeVersion: "1.36"
  featureGates: {HPAScaleToZero: true}
  now: 2026-01-05T09:00:00Z
  stuckAfter: 30m
  snapshot:
    namespace: shop
    allNamespaces: true
    otherPods: true
    serverVersion: v1.36.1
    forbidden: [clusterroles]
    notFound: [nodepools]
    unavailable: [podmetrics]
  injectedSidecars:
    - injector: istio
      namespaces: [shop]
      selector:
        matchLabels: {app: web}
        matchExpressions: [{key: tier, operator: In, values: [front]}]
      container:
        name: istio-proxy
        image: registry.example/proxy:1
        restartPolicy: Always
        resources:
          requests: {cpu: 100m, memory: 128Mi}
          limits: {cpu: "2", memory: 1Gi}
  nodes:
    - name: worker-1
      capacity: {cpu: "8", memory: 32Gi}
      allocatable: {cpu: 7910m, memory: 29Gi}
      otherRequests: {cpu: "3"}
      os: linux
      cgroupVersion: 2
      kubeletVersion: "1.36"
      sandboxUpdate: Unimplemented
      topology:
        cells:
          - {cpus: "0,2,4,6", memory: 16Gi, socket: 0}
          - {cpus: "1,3,5,7", memory: 16Gi, socket: 1}
        siblings: ["0,4", "1,5", "2,6", "3,7"]
        takenCpus: "2,6"
    - selector: {matchLabels: {pool: pinned}}
      kubelet:
        cpuManagerPolicy: static
        reservedSystemCPUs: "0"
        featureGates: {InPlacePodVerticalScalingExclusiveCPUs: true}
      topology: {sockets: 2, numaNodes: 2, coresPerNumaNode: 8, threadsPerCore: 2, numbering: interleaved, memoryPerNumaNode: 64Gi}
  usage:
    - {namespace: shop, pod: search, container: app, memory: 1500Mi}
  resizes:
    - workload: deploy/web
      namespace: shop
      patchType: json
      patch: '[{"op": "replace", "path": "/spec/containers/0/resources/requests/cpu", "value": "600m"}]'
    - workload: pod/router
      podLevel:
        requests: {cpu: 8}
        limits: {cpu: 8}
    - workload: pod/search
      containers:
        app:
          requests: {cpu: 3}
          limits: {memory: 3Gi}
  numa:
    node: pinned-1
    podLevelResourceManagers: true
    topologyPolicy: restricted
    scope: pod
    cpuPolicy: static
    cpuPolicyOptions: [full-pcpus-only]
    memoryPolicy: Static
    reservedCpus: "0-1"
    numaNodes: 4
    cpusPerNumaNode: 8
    threadsPerCore: 2
    memoryPerNumaNode: 32Gi
  duration: 6h
  podStartup: 45s
  metricsDelay: 30s
  seed: 7
  controllerFlags: [--horizontal-pod-autoscaler-tolerance=0.05]
  vpaVersion: "1.7"
  vpaFlags: [--recommendation-margin-fraction=0.5]
  loads:
    - workload: web
      namespace: shop
      cpu: {shape: spike, base: 2, peak: 30, at: 1h, length: 1h, every: 3h, noise: 0.05}
      idleCpu: 20m
      memory: {perPod: 300Mi, perCore: 200Mi}
      warmUp: {cpu: 400m, length: 1m}
      shares: {app: 9, istio-proxy: 1}
      metrics:
        - {name: requests, perCore: 100}
        - name: latency
          value: {points: [{at: 0s, value: 2}, {at: 1h, value: 5}]}
          dividedByPods: true
      events:
        - {at: 3h, metricsOutage: 20m}
        - {at: 5h, resize: {container: app, requests: {cpu: 700m}, limits: {cpu: 2}}}
    - workload: worker
      metrics:
        - {name: jobs, arrivals: {shape: steady, base: 30}, servedPerPod: 5}
    - workload: mailer
      trace: |
        time,cpu
        0,500m
        1h,1500m
  capacity:
    zones: [zone-a, zone-b]
    systemPods: {cpu: 300m, memory: 400Mi, pods: 5}
    gkeVersion: 1.36.2-gke.2064000
    autoscalerVersion: "1.36"
    autoscalerFlags: [--capacity-quotas-enabled, --max-nodes-total=200]
    defaultComputeClass: false
    nodeStartup: 90s
    scaleDownAfter: 5m
    machineTypes:
      - name: own-gpu-8
        family: own
        cpu: 8
        memory: 32Gi
        arch: amd64
        gpuType: nvidia-l4
        gpus: 1
        tpuChips: 0
        usdPerHour: 1
        spotUsdPerHour: 0.25
        allocatable: {cpu: 7800m, memory: 28Gi}
        labels: {disk: ssd}
    nodeGroups:
      - name: batch
        machineType: own-gpu-8
        computeClass: batch
        spot: true
        zones: [zone-a]
        labels: {team: data}
        taints: [{key: team, value: data, effect: NoSchedule}]
        nodes: 1
        maxNodes: 3
    replicas:
      - {workload: deploy/render, namespace: data, count: 5}
    atMaxReplicas: true
    outOfStock: [n4d]
    limits: {n4-commitment: {cpu: 16}}
