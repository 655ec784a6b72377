{{/* Short enough for the longest service's name to follow within 63 characters. */}}
{{- define "signalbox.name" -}}
{{- ternary .Release.Name (printf "%s-signalbox" .Release.Name) (contains "signalbox" .Release.Name) | trunc 44 | trimSuffix "-" -}}
{{- end }}

{{/* Takes (list $ COMPONENT), as do the next three. */}}
{{- define "signalbox.selector" -}}
app.kubernetes.io/name: signalbox
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "signalbox.labels" -}}
{{- $ := first . -}}
{{ include "signalbox.selector" . }}
app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $.Release.Service }}
helm.sh/chart: {{ $.Chart.Name }}-{{ $.Chart.Version }}
{{- end }}

{{- define "signalbox.metadata" -}}
name: {{ include "signalbox.name" (first .) }}-{{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels: {{- include "signalbox.labels" . | nindent 2 }}
{{- end }}

{{/* The defaults, under the component's own values, with the variables and mounts that the chart's options need. */}}
{{- define "signalbox.workload" -}}
{{- $ := first . }}
{{- $name := last . }}
{{- $values := $.Values }}
{{- $env := dict }}
{{- $mounts := dict "/secrets" (print $values.secretPrefix $name) }}
{{- if ne $name "migrate" }}
  {{- $_ := set $mounts "/etc/signalbox" (printf "%s-site" (include "signalbox.name" $)) }}
  {{- $_ = set $env "CARBIDE_API_METRICS_ENDPOINT" "[::]:1080" }}
  {{- $_ = set $env "SIGNALBOX_WAIT_FOR_SERVERS" "true" }}
{{- end }}
{{- if and $values.postgres.caSecret (ne $name "console") }}
  {{- $_ := set $mounts "/tls/postgres" $values.postgres.caSecret }}
  {{- $_ = set $env "SIGNALBOX_DATABASE__CA_FILE" "/tls/postgres/ca.crt" }}
{{- end }}
{{- if and $values.postgres.directUrl (ne $name "console") }}
  {{- $_ := set $env "SIGNALBOX_DATABASE__DIRECT_URL" $values.postgres.directUrl }}
{{- end }}
{{- if and $values.nats.caSecret (not (has $name (list "console" "migrate"))) }}
  {{- $_ := set $mounts "/tls/nats" $values.nats.caSecret }}
  {{- $_ = set $env "SIGNALBOX_NATS__CA_FILE" "/tls/nats/ca.crt" }}
{{- end }}

{{- if eq $name "component-manager" }}
  {{- $_ := set $env "CARBIDE_API_LISTEN" "[::]:1079" }}
  {{- $_ = set $env "CARBIDE_API_LISTEN_MODE" "tls" }}
  {{- if $values.certManager.enabled }}
    {{- $_ = set $mounts "/tls/api" (printf "%s-api-tls" (include "signalbox.name" $)) }}
    {{- $_ = set $env "CARBIDE_API_TLS__IDENTITY_PEMFILE_PATH" "/tls/api/tls.crt" }}
    {{- $_ = set $env "CARBIDE_API_TLS__IDENTITY_KEYFILE_PATH" "/tls/api/tls.key" }}
    {{- $_ = set $env "CARBIDE_API_TLS__ROOT_CAFILE_PATH" "/tls/api/ca.crt" }}
  {{- end }}

{{- else if eq $name "console" }}
  {{- $api := printf "%s-api" (include "signalbox.name" $) }}
  {{- $_ := set $env "CARBIDE_API_LISTEN_MODE" "tls" }}
  {{- $_ = set $env "SIGNALBOX_CONSOLE__LISTEN" "[::]:8080" }}
  {{- $_ = set $env "SIGNALBOX_CONSOLE__API__ADDRESS" (printf "%s:%v" $api $values.api.service.port) }}
  {{- if $values.certManager.enabled }}
    {{- $_ = set $mounts "/tls/api" (printf "%s-console-tls" (include "signalbox.name" $)) }}
    {{- $_ = set $env "SIGNALBOX_CONSOLE__API__CA_FILE" "/tls/api/ca.crt" }}
    {{- $_ = set $env "SIGNALBOX_CONSOLE__API__CERT_FILE" "/tls/api/tls.crt" }}
    {{- $_ = set $env "SIGNALBOX_CONSOLE__API__KEY_FILE" "/tls/api/tls.key" }}
    {{- $_ = set $env "SIGNALBOX_CONSOLE__API__SERVER_NAME" $api }}
  {{- end }}
  {{- with $values.console.tlsSecret }}
    {{- $_ = set $mounts "/tls/console" . }}
    {{- $_ = set $env "SIGNALBOX_CONSOLE__TLS__CERT_FILE" "/tls/console/tls.crt" }}
    {{- $_ = set $env "SIGNALBOX_CONSOLE__TLS__KEY_FILE" "/tls/console/tls.key" }}
  {{- end }}
  {{- with $values.console.oidc.clientSecret }}
    {{- $_ = set $mounts "/oidc" . }}
    {{- $_ = set $env "SIGNALBOX_CONSOLE__OIDC__CLIENT_SECRET_FILE" "/oidc/client-secret" }}
  {{- end }}
  {{- with $values.console.oidc.caSecret }}
    {{- $_ = set $mounts "/tls/oidc" . }}
    {{- $_ = set $env "SIGNALBOX_CONSOLE__OIDC__CA_FILE" "/tls/oidc/ca.crt" }}
  {{- end }}

{{- else if and (eq $name "credential-vault") $values.vault.address }}
  {{- $_ := set $env "SIGNALBOX_VAULT__BACKEND" "hashicorp" }}
  {{- $_ = set $env "SIGNALBOX_VAULT__HASHICORP__ADDRESS" $values.vault.address }}
  {{- $_ = set $env "SIGNALBOX_VAULT__HASHICORP__MOUNT" $values.vault.mount }}
  {{- with $values.vault.tokenSecret }}
    {{- $_ = set $mounts "/vault" . }}
    {{- $_ = set $env "SIGNALBOX_VAULT__HASHICORP__TOKEN_FILE" "/vault/token" }}
  {{- else }}
    {{- $_ = set $env "SIGNALBOX_VAULT__HASHICORP__KUBERNETES_ROLE" $values.vault.kubernetesRole }}
  {{- end }}
  {{- with $values.vault.caSecret }}
    {{- $_ = set $mounts "/tls/vault" . }}
    {{- $_ = set $env "SIGNALBOX_VAULT__HASHICORP__CA_FILE" "/tls/vault/ca.crt" }}
  {{- end }}
{{- end }}
{{- mergeOverwrite (dict "env" $env "secretMounts" $mounts) (deepCopy $values.defaults) (deepCopy (get $values.services $name | default dict)) | toYaml }}
{{- end }}

{{/* The names of the services that run, with spaces between. */}}
{{- define "signalbox.services" -}}
{{- without (keys .Values.services) (ternary "" "console" .Values.console.enabled) | sortAlpha | join " " }}
{{- end }}

{{- define "signalbox.image" -}}
{{ required "image.repository is required: the registry that you pushed the image to" .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{/*
Takes (list $ DEPLOYMENTS PODS), and fails if one of them runs a service of this release from another image. It reads the
annotation signalbox/image, because a cluster may rewrite a container's image. The first chart's pods have none.
*/}}
{{- define "signalbox.refuseOtherVersions" -}}
{{- $ := first . }}
{{- $pods := list }}
{{- range index . 1 }}{{ if .spec.replicas }}{{ $pods = append $pods .spec.template }}{{ end }}{{ end }}
{{- range last . }}{{ if not (has (dig "status" "phase" "" .) (list "Succeeded" "Failed")) }}{{ $pods = append $pods . }}{{ end }}{{ end }}
{{- $others := list }}
{{- range $pod := $pods }}
  {{- $component := dig "metadata" "labels" "app.kubernetes.io/component" "" $pod }}
  {{- $selector := include "signalbox.selector" (list $ (quote $component)) | fromYaml }}
  {{- $labels := pick (dig "metadata" "labels" dict $pod) "app.kubernetes.io/name" "app.kubernetes.io/instance" "app.kubernetes.io/component" }}
  {{- $image := dig "metadata" "annotations" "signalbox/image" "" $pod }}
  {{- if and (deepEqual $labels $selector) (ne $component "migrate") (ne $image (include "signalbox.image" $)) }}
    {{- $others = append $others $component }}
  {{- end }}
{{- end }}
{{- if $others }}
  {{- $delete := printf "kubectl -n %s delete deployment --cascade=foreground -l 'app.kubernetes.io/name=signalbox,app.kubernetes.io/instance=%s" $.Release.Namespace $.Release.Name }}
  {{- $lines := list (printf "another version of Signalbox is running (%s), and two versions cannot run together. Nothing was changed." ($others | uniq | sortAlpha | join ", "))
    "Stop it with these commands, which let callers stop before the services that they call. Then run this command again."
    (print "  " $delete ",app.kubernetes.io/component notin (component-manager,bmc-gateway,credential-vault)'")
    (print "  " $delete ",app.kubernetes.io/component notin (credential-vault)'")
    (print "  " $delete "'") }}
  {{- fail (join "\n" $lines) }}
{{- end }}
{{- end }}

{{/* What all pods share. Takes (list $ WORKLOAD), as does the next. */}}
{{- define "signalbox.pod" -}}
{{- $ := first . }}
{{- $workload := last . -}}
# Kubernetes would otherwise set variables that start with SIGNALBOX_, which are settings.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 999
  runAsGroup: 999
  fsGroup: 999
  seccompProfile: { type: RuntimeDefault }
{{- with $.Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $key := list "terminationGracePeriodSeconds" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
{{- with get $workload $key }}
{{ $key }}: {{ toJson . }}
{{- end }}
{{- end }}
volumes:
  {{- range $path, $secret := $workload.secretMounts }}
  - name: {{ include "signalbox.volume" $path }}
    secret: { secretName: {{ quote $secret }}, defaultMode: 0440 }
  {{- end }}
{{- end }}

{{- define "signalbox.container" -}}
{{- $ := first . }}
{{- $workload := last . -}}
image: {{ include "signalbox.image" $ | quote }}
imagePullPolicy: {{ $.Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
resources: {{ toJson $workload.resources }}
{{- with $workload.env }}
env:
  {{- range $variable, $value := . }}
  - { name: {{ quote $variable }}, value: {{ quote $value }} }
  {{- end }}
{{- end }}
volumeMounts:
  {{- range $path, $_ := $workload.secretMounts }}
  - { name: {{ include "signalbox.volume" $path }}, mountPath: {{ quote $path }}, readOnly: true }
  {{- end }}
{{- end }}

{{/* A valid name for the volume at any path. */}}
{{- define "signalbox.volume" -}}
{{- printf "%s-%s" (regexReplaceAll "[^a-z0-9]+" (lower .) "-" | trunc 50) (sha256sum . | trunc 6) | trimAll "-" }}
{{- end }}
