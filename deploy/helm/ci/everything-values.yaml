# Every option at once, for the chart's checks.
image: { repository: registry.example.com/signalbox, tag: "1.0", pullSecrets: [registry] }
siteFile: |
  sitename = "hall-1"
postgres: { caSecret: postgres-ca, directUrl: "postgres://db-1.example.com:5432,db-2.example.com:5432" }
nats: { caSecret: nats-ca }
vault: { address: "https://vault.example.com:8200", caSecret: vault-ca }
defaults:
  env: { OTEL_EXPORTER_OTLP_ENDPOINT: "http://collector:4318" }
  podAnnotations: { example.com/team: fabric }
  priorityClassName: system-cluster-critical
  nodeSelector: { example.com/network: management }
  tolerations: [{ key: management, operator: Exists }]
services:
  component-manager:
    replicas: 3
    secretMounts: { /var/run/secrets/RMS_client: rms-client }
  rack-controller: { replicas: 0 }
api:
  service: { type: LoadBalancer, port: 443, annotations: { example.com/pool: management } }
console: { tlsSecret: console-https }
networkPolicy:
  apiFrom: [{ ipBlock: { cidr: 192.0.2.0/24 } }]
  consoleFrom: [{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: ingress } } }]
  egress:
    telemetry: [{ ports: [{ port: 4318 }] }]
certManager: { enabled: true, issuerRef: { name: signalbox }, dnsNames: [signalbox.example.com] }
serviceMonitor: { enabled: true, labels: { release: prometheus } }
prometheusRule: { labels: { release: prometheus } }
