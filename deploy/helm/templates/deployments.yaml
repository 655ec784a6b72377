{{- range $name := include "signalbox.services" $ | splitList " " }}
{{- $component := list $ $name }}
{{- $workload := include "signalbox.workload" $component | fromYaml }}
{{- $port := get (dict "component-manager" (list "api" 1079) "console" (list "http" 8080)) $name }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "signalbox.metadata" $component | nindent 2 }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "signalbox.metadata" $component | nindent 2 }}
spec:
  replicas: {{ $workload.replicas }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: {{- include "signalbox.selector" $component | nindent 6 }}
  template:
    metadata:
      labels: {{- include "signalbox.labels" $component | nindent 8 }}
      annotations: {{ merge (dict "checksum/site-file" (sha256sum (print ($.Values.baseFile | default "") $.Values.siteFile)) "signalbox/image" (include "signalbox.image" $)) $workload.podAnnotations | toJson }}
    spec:
      serviceAccountName: {{ include "signalbox.name" $ }}-{{ $name }}
      # Only the login to Vault needs the token.
      automountServiceAccountToken: {{ hasKey $workload.env "SIGNALBOX_VAULT__HASHICORP__KUBERNETES_ROLE" }}
      {{- include "signalbox.pod" (list $ $workload) | nindent 6 }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "signalbox.selector" $component | nindent 14 }}
      containers:
        - name: {{ $name }}
          args: [serve, {{ $name }}, {{ if $.Values.baseFile }}--config, /etc/signalbox/base.toml, {{ end }}--config, /etc/signalbox/site.toml, --secrets, /secrets]
          {{- include "signalbox.container" (list $ $workload) | nindent 10 }}
          ports:
            - { name: metrics, containerPort: 1080 }
            {{- with $port }}
            - { name: {{ first . }}, containerPort: {{ last . }} }
            {{- end }}
          # The API stays in its Service through an outage of PostgreSQL or NATS, because it is what explains one.
          readinessProbe:
            httpGet: { path: {{ eq $name "component-manager" | ternary "/servingz" "/readyz" }}, port: metrics }
            periodSeconds: 5
            timeoutSeconds: 5
          # Not /readyz: an outage of PostgreSQL or NATS is waited out, also at the start, and is no reason to restart.
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 10
            failureThreshold: 6
          {{- if $port }}
          lifecycle:
            # Until the Service has stopped sending new connections here.
            preStop:
              sleep: { seconds: 5 }
          {{- end }}
{{- if $.Values.podDisruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "signalbox.metadata" $component | nindent 2 }}
spec:
  maxUnavailable: {{ $.Values.podDisruptionBudget.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "signalbox.selector" $component | nindent 6 }}
{{- end }}
{{- end }}
