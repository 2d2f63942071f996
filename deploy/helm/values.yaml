# masterKey.existingSecret and tls.existingSecret are enough for one replica on SQLite.
# The chart never generates a secret. docs/deployment.md walks through an install.

masterKey:
  # Required. Every stored key is lost with it, so keep a copy outside the cluster.
  existingSecret: ""
  key: master.key

keyProcess:
  # Runs the key process in a second container, which alone mounts the master key and the backup
  # recipient. It needs Kubernetes 1.29. Otherwise it is a child of the server, in one container.
  separate: false
  runAsUser: 65533
  # It does the decapsulations and holds the loaded keys, so it gets the CPU limit and the cards.
  resources:
    requests:
      cpu: 500m
      memory: 128Mi
    limits:
      memory: 512Mi
  # For a PKCS#11 module and its PIN, from extraVolumes.
  extraVolumeMounts: []
  extraEnv: []

tls:
  # A Secret with tls.crt, tls.key and ca.crt. Required, unless certManager.issuerRef is set.
  existingSecret: ""
  # A Secret whose ca.crt signs the clients' certificates. By default, the one above.
  clientCaSecret: ""
  # A Secret whose crl.pem lists revoked client certificates. A change needs no restart.
  crlSecret: ""
  certManager:
    # Has cert-manager issue the server's certificate, as in {name: kemd-ca, kind: Issuer}.
    issuerRef: {}
    # Names beyond those of the Services and localhost.
    dnsNames: []

# They may do everything. cert:kemd-admin is a client certificate with the DNS name kemd-admin.
administrators:
  - cert:kemd-admin

# The rest of the policy, as TOML. A change needs no restart.
policy: ""
# Has a pod check a changed policy before `helm upgrade` applies it.
checkPolicy: true

# Entries of the setting jwt.issuers; see docs/credentials.md. With inCluster: true, the keys come
# from this cluster's API server, as in
# [{name: here, issuer: https://kubernetes.default.svc.cluster.local, audience: kemd, inCluster: true}]
tokenIssuers: []

store:
  postgresql:
    # A Secret with a postgres:// URL. Without one, the store is SQLite on the volume below.
    existingSecret: ""
    key: url
    # The port that the NetworkPolicy opens.
    port: 5432
  sqlite:
    # The chart's own claim outlives `helm uninstall`.
    volume:
      existingClaim: ""
      size: 1Gi
      storageClass: ""

# More than one needs PostgreSQL.
replicas: 1

autoscaling:
  enabled: false
  minReplicas: 3
  maxReplicas: 10
  # A percentage of resources.requests.cpu.
  targetCpu: 70

# Any of kemd's settings that the chart does not manage, as in {limits: {connections: 4096}}.
settings:
  audit:
    sink: stdout
  log:
    format: json
  timeouts:
    # Clients reconnect this often, and so find new replicas.
    connection_age: 5m

# The pods' grace period is the sum of these and 5 s for closing the store and the audit log.
shutdown:
  # Keeps serving while the Services forget the pod.
  delaySeconds: 5
  # The most that calls in flight may then take.
  drainSeconds: 20

image:
  # No image is published: build deploy/Dockerfile and push it where the cluster can pull it.
  repository: kemd
  # The chart's appVersion by default.
  tag: ""
  # Wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The limit covers the defaults of keys.cache_size and limits.buffer_size, 256 MiB each.
# kemd starts a worker for each CPU that it may use: set a CPU limit or settings.workers.
resources:
  requests:
    cpu: 500m
    memory: 256Mi
  limits:
    memory: 1Gi

service:
  type: ClusterIP
  port: 8443
  annotations: {}

networkPolicy:
  enabled: true
  # Peers that may reach the API. Empty means anyone; callers still have to authenticate.
  clients: []
  # Peers that may reach the metrics port, besides `helm test`.
  scrapers:
    - podSelector: {}
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring
  # Rules beyond DNS, PostgreSQL and, with tokenIssuers, ports 443 and 6443:
  # say for a trace collector or a network HSM.
  egress: []

# Made when there can be more than one replica.
disruptionBudget:
  maxUnavailable: 1

# Replicas spread over these node labels, as far as the cluster allows.
topologySpread:
  keys: [topology.kubernetes.io/zone, kubernetes.io/hostname]
  whenUnsatisfiable: ScheduleAnyway

monitoring:
  # These two need the Prometheus Operator. The rules read what the ServiceMonitor scrapes.
  serviceMonitor: false
  prometheusRule: false
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard: false
  interval: 30s
  # Labels that your Prometheus selects by.
  labels: {}

backup:
  enabled: false
  schedule: "17 2 * * *"
  # How many backups stay on the volume.
  keep: 14
  # A Secret with backup-recipient.pem, from `kemctl backup recovery-key`. It also allows
  # backups by hand.
  recipientSecret: ""
  # A Secret with the job's tls.crt and tls.key, and the server's ca.crt.
  credentialsSecret: ""
  # Who that certificate names. The policy grants it backups and nothing else.
  identity: cert:kemd-backup
  volume:
    existingClaim: ""
    size: 5Gi
    storageClass: ""

card:
  # What a device plugin calls the FPGA card, as in example.com/kem-card.
  resource: ""
  # Where the plugin puts each card in the container. A pod asks for as many as are listed.
  devices: [/dev/uio0]

fullnameOverride: ""
podAnnotations: {}
podLabels: {}
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
# For files that settings name: a JWKS, a revocation list, the database's CA, a PKCS#11 module.
extraVolumes: []
extraVolumeMounts: []
extraEnv: []
