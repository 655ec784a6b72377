{{- $exposed := list (dict "name" "api" "component" "component-manager" "port" "api" "service" .Values.api.service) }}
{{- if .Values.console.enabled }}
{{- $exposed = append $exposed (dict "name" "console" "component" "console" "port" "http" "service" .Values.console.service) }}
{{- end }}
{{- range $exposed }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "signalbox.metadata" (list $ .name) | nindent 2 }}
  annotations: {{ toJson .service.annotations }}
spec:
  type: {{ .service.type }}
  selector: {{- include "signalbox.selector" (list $ .component) | nindent 4 }}
  ports:
    - { name: {{ .port }}, port: {{ .service.port }}, targetPort: {{ .port }} }
{{- end }}
