{{- $component := list $ "migrate" }}
{{- $workload := include "signalbox.workload" $component | fromYaml }}
# Runs before any service is created or replaced. It refuses to change the schema while a service is connected.
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "signalbox.metadata" $component | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  template:
    metadata:
      labels: {{- include "signalbox.labels" $component | nindent 8 }}
      annotations: {{ toJson $workload.podAnnotations }}
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      {{- include "signalbox.pod" (list $ $workload) | nindent 6 }}
      containers:
        - name: migrate
          args: [migrate, --secrets, /secrets]
          {{- include "signalbox.container" (list $ $workload) | nindent 10 }}
