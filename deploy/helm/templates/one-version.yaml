{{/*
Two versions never run together: the migration may drop what the old pods use, and the calls between services may
change. Helm renders before it changes anything, so a refusal here leaves the site as it was. Without a cluster, as in
`helm template`, the lists are empty.
*/}}
{{- $deployments := (lookup "apps/v1" "Deployment" .Release.Namespace "").items | default list }}
{{- $pods := (lookup "v1" "Pod" .Release.Namespace "").items | default list }}
{{- include "signalbox.refuseOtherVersions" (list $ $deployments $pods) }}
