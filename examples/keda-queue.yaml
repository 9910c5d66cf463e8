# A queue worker under KEDA. Messages arrive for 40 minutes in every two hours, and a pod handles 5 a second.
# KEDA wakes the first pod, its HPA adds more as the queue grows, and after the cooldown the Deployment is back at zero.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  replicas: 0
  selector:
    matchLabels: {app: worker}
  template:
    metadata:
      labels: {app: worker}
    spec:
      containers:
        - name: app
          image: example.com/worker:1.0
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 512Mi}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: worker
spec:
  scaleTargetRef: {name: worker}
  minReplicaCount: 0
  maxReplicaCount: 20
  cooldownPeriod: 300
  triggers:
    - type: rabbitmq
      name: jobs
      metadata: {queueName: jobs, mode: QueueLength, value: "500", hostFromEnv: RABBITMQ_URL}
---
apiVersion: podfit/v1
kind: Scenario
spec:
  duration: 4h
  loads:
    - workload: worker
      memory: {perPod: 400Mi}
      metrics:
        - name: jobs
          arrivals: {shape: spike, base: 0, peak: 30, at: 20m, length: 40m, every: 2h, noise: 0.1}
          servedPerPod: 5
