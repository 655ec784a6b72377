# See docs/deployment.md. PostgreSQL, NATS and Vault are not part of the chart.

image:
  # Required. Build the Dockerfile, and push it to a registry of your own.
  repository: ""
  # The chart's appVersion, if empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Required. The text of the site file: --set-file siteFile=site.toml
siteFile: ""
# The text of a file that lies under it, such as NICo's base file: --set-file baseFile=base.toml
baseFile: ""

# Each folder that `signalbox init` wrote is a Secret of this prefix and the folder's name, such as signalbox-migrate.
secretPrefix: signalbox-

# For a server whose certificate is not the one from `signalbox init`: a Secret with its ca.crt.
postgres:
  caSecret: ""
  # When the services' database_url is a pooler such as PgBouncer: PostgreSQL's own address, without a login, such as
  # postgres://db.example.com:5432. networkPolicy.egress.postgres must then allow both ports.
  directUrl: ""
nats:
  caSecret: ""

# With an address, passwords are kept in HashiCorp Vault and not in PostgreSQL.
vault:
  address: ""
  # Its KV version 2 engine.
  mount: secrets
  # The role that is bound to the service account of credential-vault.
  kubernetesRole: signalbox
  # A Secret with the key `token`, in place of that role.
  tokenSecret: ""
  # A Secret with ca.crt.
  caSecret: ""

# For every service and the migration. Each key may also be given under services.NAME.
defaults:
  replicas: 2
  # Calls in flight must end in this time. Keep it above `timeout` of [signalbox.bmc], and at 15 times `call_timeout`
  # of [signalbox.backend] or more.
  terminationGracePeriodSeconds: 300
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { cpu: "2", memory: 1Gi }
  # NAME: value, such as OTEL_EXPORTER_OTLP_ENDPOINT.
  env: {}
  # path: Secret, for files that the site file names, such as the certificates for RMS or NVUE.
  secretMounts: {}
  podAnnotations: {}
  priorityClassName: ""
  nodeSelector: {}
  tolerations: []
  affinity: {}

# `egress` is what a service may reach besides networkPolicy.egress, as rules of a NetworkPolicy.
# Narrow each with `to`.
services:
  component-manager:
    resources:
      limits: { memory: 2Gi }
    egress:
      # RMS, NSM, NVUE on the switches, and the server of firmware manifests.
      - ports: [{ port: 8801 }, { port: 50051 }, { port: 443 }]
  switch-controller: {}
  rack-controller:
    egress:
      # The server of firmware manifests.
      - ports: [{ port: 443 }]
  config-controller:
    egress:
      # NVUE on the switches.
      - ports: [{ port: 443 }]
  site-explorer: {}
  bmc-gateway:
    egress:
      - ports: [{ port: 443 }]
  credential-vault:
    egress:
      # HashiCorp Vault.
      - ports: [{ port: 8200 }]
  console: {}

api:
  # TLS must reach the pods unopened, because clients are known by their certificates.
  service: { type: ClusterIP, port: 1079, annotations: {} }

console:
  # Its logins are those of logins.json in its Secret.
  enabled: true
  # A Secret with tls.crt and tls.key. Without one the console speaks plain HTTP, for an ingress that adds TLS.
  tlsSecret: ""
  # For single sign-on, whose other settings are in the site file.
  oidc:
    # A Secret with the key client-secret.
    clientSecret: ""
    # A Secret with ca.crt, if the identity provider has a private CA.
    caSecret: ""
  service: { type: ClusterIP, port: 8080, annotations: {} }

podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

networkPolicy:
  enabled: true
  # Who may connect, as peers of a NetworkPolicy. An empty list admits anyone.
  apiFrom: []
  consoleFrom: []
  metricsFrom:
    - namespaceSelector:
        matchLabels: { kubernetes.io/metadata.name: monitoring }
  egress:
    dns:
      - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    postgres:
      - ports: [{ port: 5432 }]
    nats:
      - ports: [{ port: 4222 }]
    # The console's identity provider, when console.oidc.clientSecret is set.
    oidc:
      - ports: [{ port: 443 }]
    # Your OpenTelemetry collector.
    telemetry: []

# Has cert-manager issue and renew the API's certificate and the console's client certificate. The API then trusts only
# the issuer's client certificates, and one with the name `admin` is an admin: use an issuer that serves nothing else.
# A CA issuer made from the folder `authority` of `signalbox init` keeps that command's client certificates valid.
certManager:
  enabled: false
  issuerRef: { kind: Issuer, name: "" }
  # More names for the API, besides those of its Service.
  dnsNames: []
  duration: 2160h

# For the Prometheus operator.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  # The text of the alert rules: --set-file prometheusRule.rules=deploy/monitoring/alerts.yaml
  rules: ""
  labels: {}
