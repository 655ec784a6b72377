{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- $console := dict "podSelector" (dict "matchLabels" (include "signalbox.selector" (list $ "console") | fromYaml)) }}
{{- range $name := append (include "signalbox.services" $ | splitList " ") "migrate" }}
{{- $component := list $ $name }}
{{- $egress := concat $policy.egress.dns (dig $name "egress" list $.Values.services) }}
{{- if ne $name "console" }}{{ $egress = concat $egress $policy.egress.postgres }}{{ end }}
{{- if and (eq $name "console") $.Values.console.oidc.clientSecret }}{{ $egress = concat $egress $policy.egress.oidc }}{{ end }}
{{- if not (has $name (list "console" "migrate")) }}{{ $egress = concat $egress $policy.egress.nats $policy.egress.telemetry }}{{ end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "signalbox.metadata" $component | nindent 2 }}
  {{- if eq $name "migrate" }}
  # In place before the job, for a namespace that denies by default.
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
  {{- end }}
spec:
  podSelector:
    matchLabels: {{- include "signalbox.selector" $component | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- if ne $name "migrate" }}
  ingress:
    - ports: [{ port: metrics }]
      from: {{ toJson $policy.metricsFrom }}
    {{- if eq $name "component-manager" }}
    - ports: [{ port: api }]
      from: {{ empty $policy.apiFrom | ternary list (append $policy.apiFrom $console) | toJson }}
    {{- else if eq $name "console" }}
    - ports: [{ port: http }]
      from: {{ toJson $policy.consoleFrom }}
    {{- end }}
  {{- end }}
  egress:
    {{- range $egress }}
    - {{ toJson . }}
    {{- end }}
    {{- if eq $name "console" }}
    - ports: [{ port: 1079 }]
      to:
        - podSelector:
            matchLabels: {{- include "signalbox.selector" (list $ "component-manager") | nindent 14 }}
    {{- end }}
{{- end }}
{{- end }}
