{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: v1
kind: Service
metadata: {{- include "signalbox.metadata" (list $ "metrics") | nindent 2 }}
spec:
  clusterIP: None
  # A replica that has lost PostgreSQL or NATS is the one whose metrics matter.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: signalbox
    app.kubernetes.io/instance: {{ quote .Release.Name }}
  ports:
    - { name: metrics, port: 1080, targetPort: metrics }
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "signalbox.metadata" (list $ "metrics") | nindent 2 }}
    {{- range $key, $value := .Values.serviceMonitor.labels }}
    {{ quote $key }}: {{ quote $value }}
    {{- end }}
spec:
  selector:
    matchLabels: {{- include "signalbox.selector" (list $ "metrics") | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ .Values.serviceMonitor.interval }}
      relabelings:
        - { targetLabel: job, replacement: signalbox }
        - { targetLabel: service, sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component] }
{{- end }}
{{- with .Values.prometheusRule.rules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "signalbox.metadata" (list $ "alerts") | nindent 2 }}
    {{- range $key, $value := $.Values.prometheusRule.labels }}
    {{ quote $key }}: {{ quote $value }}
    {{- end }}
spec:
  groups: {{ (fromYaml .).groups | required "prometheusRule.rules must be the text of a Prometheus rules file" | toJson }}
{{- end }}
