{{- if .Values.certManager.enabled }}
{{- $name := include "signalbox.name" $ }}
{{- $_ := required "certManager.issuerRef.name is required with certManager.enabled" .Values.certManager.issuerRef.name }}
{{- $api := printf "%s-api" $name }}
{{- $inNamespace := printf "%s.%s" $api .Release.Namespace }}
{{- range $holder := ternary (list "api" "console") (list "api") .Values.console.enabled }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {{- include "signalbox.metadata" (list $ $holder) | nindent 2 }}
spec:
  secretName: {{ $name }}-{{ $holder }}-tls
  issuerRef: {{ toJson $.Values.certManager.issuerRef }}
  duration: {{ $.Values.certManager.duration }}
  privateKey: { algorithm: ECDSA, size: 256 }
  {{- if eq $holder "api" }}
  usages: [digital signature, server auth]
  dnsNames: {{ concat (list $api $inNamespace (printf "%s.svc" $inNamespace)) $.Values.certManager.dnsNames | toJson }}
  {{- else }}
  usages: [digital signature, client auth]
  commonName: console
  {{- end }}
{{- end }}
{{- end }}
