image:
  # Build the Dockerfile, and push it to a registry that the cluster can reach.
  repository: glitchwatch
  # The default is the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

fullnameOverride: ""
replicaCount: 2
# Processes in a pod. Each can use one core.
workers: 1
resources:
  requests: {cpu: 500m, memory: 384Mi}
  limits: {memory: 1536Mi}

# Flags of `glitchwatch serve` without their dashes, such as {session-lifetime: 259200, log-level: warning}.
settings: {}
extraEnv: []

auth:
  # A key that is left empty is generated once, and kept across upgrades.
  keys: {admin: "", ingest: "", read: ""}
  # Further keys, each KEY:SCOPE[+SCOPE][:GAME].
  extraKeys: []
  # A Secret to use instead. `api-keys` holds the list, with commas; `read` repeats one key of that scope,
  # for the ServiceMonitor and `helm test`.
  existingSecret: ""

# The chart's own Redis: one server, with an append-only file.
redis:
  enabled: true
  image: redis:7.4
  # A Secret with the field `redis-password`. Without one, a password is generated once.
  existingSecret: ""
  # Keep it to half of the memory limit: rewriting the append-only file can take as much again.
  maxmemory: 1gb
  # everysec can lose the last two seconds if the machine fails; always loses nothing, and waits for the disk.
  appendfsync: everysec
  resources:
    requests: {cpu: 100m, memory: 512Mi}
    limits: {memory: 2Gi}
  # Kubernetes lets no upgrade change these.
  persistence:
    enabled: true
    size: 8Gi
    storageClass: ""
  podSecurityContext:
    runAsNonRoot: true
    runAsUser: 999
    runAsGroup: 999
    fsGroup: 999
    seccompProfile: {type: RuntimeDefault}
  nodeSelector: {}
  tolerations: []

# Used when redis.enabled is false.
externalRedis:
  # redis://, rediss://, redis+sentinel:// or redis+cluster://, without the password.
  url: ""
  existingSecret: ""
  # The Secret's field with the password.
  passwordKey: redis-password
  # Or its field with the whole URL, passwords included.
  urlKey: ""
  # A Secret whose `ca.crt` signed the servers' certificates.
  caSecret: ""

service:
  type: ClusterIP
  port: 8080
  annotations: {}

ingress:
  enabled: false
  className: ""
  host: ""
  tlsSecret: ""
  # Let bodies of 64 MiB through: nginx.ingress.kubernetes.io/proxy-body-size: 64m
  annotations: {}

autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 10
  # A percentage of the CPU request.
  targetCPU: 120

podDisruptionBudget:
  enabled: false
  maxUnavailable: 1

# Lets only the service reach the chart's Redis.
networkPolicy:
  enabled: false
  # The peers that may reach the service, Prometheus and the ingress controller among them. Empty means all.
  from: []

# The first two need the Prometheus Operator, the third Grafana's sidecar.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}
dashboard:
  enabled: false
  labels: {grafana_dashboard: "1"}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  seccompProfile: {type: RuntimeDefault}
# For every container of the chart.
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
