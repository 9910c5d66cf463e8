# The admission webhook. It needs an image built from the Dockerfile, and the Secret podfit-tls; see docs/webhook.md.
apiVersion: v1
kind: Namespace
metadata:
  name: podfit
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: podfit
  namespace: podfit
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podfit
rules:
  - apiGroups: [""]
    resources: [limitranges, namespaces, nodes, pods, resourcequotas]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [daemonsets, deployments, statefulsets]
    verbs: [list, watch]
  - apiGroups: [argoproj.io]
    resources: [rollouts]
    verbs: [list, watch]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list, watch]
  - apiGroups: [autoscaling.k8s.io]
    resources: [verticalpodautoscalers]
    verbs: [list, watch]
  - apiGroups: [autoscaling.x-k8s.io]
    resources: [capacityquotas]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [list, watch]
  - apiGroups: [cloud.google.com]
    resources: [computeclasses]
    verbs: [list, watch]
  - apiGroups: [karpenter.sh]
    resources: [nodepools]
    verbs: [list, watch]
  - apiGroups: [keda.sh]
    resources: [scaledobjects]
    verbs: [list, watch]
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: podfit
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: podfit
subjects:
  - kind: ServiceAccount
    name: podfit
    namespace: podfit
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: podfit
  namespace: podfit
data:
  # Read at start. After a change: kubectl -n podfit rollout restart deployment/podfit
  config.yaml: |
    apiVersion: podfit/v1
    kind: Config
    webhook:
      deny:
        rules: []
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: podfit
  namespace: podfit
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: podfit
  template:
    metadata:
      labels:
        app.kubernetes.io/name: podfit
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8081"
    spec:
      serviceAccountName: podfit
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: podfit
      containers:
        - name: podfit
          image: podfit:0.1.0
          args:
            - serve
            - --config=/etc/podfit/config/config.yaml
            - --tls-cert=/etc/podfit/tls/tls.crt
            - --tls-key=/etc/podfit/tls/tls.key
            - --listen=0.0.0.0:8443
            - --status-listen=0.0.0.0:8081
          ports:
            - name: webhook
              containerPort: 8443
            - name: status
              containerPort: 8081
          livenessProbe:
            httpGet:
              path: /healthz
              port: status
          readinessProbe:
            httpGet:
              path: /readyz
              port: status
            periodSeconds: 2
          lifecycle:
            # Keeps answering until the API server has seen the endpoint go.
            preStop:
              sleep:
                seconds: 5
          resources:
            requests:
              cpu: 100m
              memory: 256Mi
            limits:
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: config
              mountPath: /etc/podfit/config
              readOnly: true
            - name: tls
              mountPath: /etc/podfit/tls
              readOnly: true
      volumes:
        - name: config
          configMap:
            name: podfit
        - name: tls
          secret:
            secretName: podfit-tls
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: podfit
  namespace: podfit
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: podfit
---
apiVersion: v1
kind: Service
metadata:
  name: podfit
  namespace: podfit
spec:
  selector:
    app.kubernetes.io/name: podfit
  ports:
    - name: webhook
      port: 443
      targetPort: webhook
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: podfit
  annotations:
    cert-manager.io/inject-ca-from: podfit/podfit
webhooks:
  - name: podfit.podfit.svc
    admissionReviewVersions: [v1]
    sideEffects: None
    # While podfit is down or slow, everything is let in.
    failurePolicy: Ignore
    timeoutSeconds: 3
    clientConfig:
      service:
        name: podfit
        namespace: podfit
        path: /validate
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: [kube-system, podfit]
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods]
        operations: [CREATE]
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods/resize]
        operations: [UPDATE]
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [replicationcontrollers]
        operations: [CREATE, UPDATE]
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [daemonsets, deployments, replicasets, statefulsets]
        operations: [CREATE, UPDATE]
      - apiGroups: [batch]
        apiVersions: [v1]
        resources: [cronjobs, jobs]
        operations: [CREATE, UPDATE]
      - apiGroups: [argoproj.io]
        apiVersions: [v1alpha1]
        resources: [rollouts]
        operations: [CREATE, UPDATE]
      - apiGroups: [autoscaling]
        apiVersions: [v2]
        resources: [horizontalpodautoscalers]
        operations: [CREATE, UPDATE]
      - apiGroups: [autoscaling.k8s.io]
        apiVersions: [v1]
        resources: [verticalpodautoscalers]
        operations: [CREATE, UPDATE]
      - apiGroups: [keda.sh]
        apiVersions: [v1alpha1]
        resources: [scaledobjects]
        operations: [CREATE, UPDATE]
      - apiGroups: [cloud.google.com]
        apiVersions: [v1]
        resources: [computeclasses]
        operations: [CREATE, UPDATE]
      - apiGroups: [autoscaling.x-k8s.io]
        apiVersions: [v1alpha1, v1beta1]
        resources: [capacityquotas]
        operations: [CREATE, UPDATE]
