# A Secret, because a site file that comes from NICo may hold a password.
apiVersion: v1
kind: Secret
metadata: {{- include "signalbox.metadata" (list $ "site") | nindent 2 }}
data:
  site.toml: {{ required "siteFile is required: add --set-file siteFile=site.toml" .Values.siteFile | b64enc }}
  {{- with .Values.baseFile }}
  base.toml: {{ b64enc . }}
  {{- end }}
