{{- /* Refuses values that cannot work together. Renders nothing. */}}
{{- with .Values }}
{{- if not .masterKey.existingSecret }}
  {{- fail "set masterKey.existingSecret: the chart never generates a master key, because a second render would replace it and lose every stored key" }}
{{- end }}
{{- if eq (empty .tls.existingSecret) (empty .tls.certManager.issuerRef) }}
  {{- fail "set one of tls.existingSecret and tls.certManager.issuerRef" }}
{{- end }}
{{- if and (include "kemd.replicated" $) (not .store.postgresql.existingSecret) }}
  {{- fail "more than one replica, or autoscaling, needs store.postgresql.existingSecret: a SQLite store is a file that only one pod can use safely" }}
{{- end }}
{{- if and .autoscaling.enabled (gt (int .autoscaling.minReplicas) (int .autoscaling.maxReplicas)) }}
  {{- fail "autoscaling.minReplicas is above autoscaling.maxReplicas" }}
{{- end }}
{{- if and .store.postgresql.existingSecret (eq (dig "audit" "sink" "file" (.settings | default dict)) "file") (not (dig "audit" "file" "" (.settings | default dict))) }}
  {{- fail "on PostgreSQL the pods have no data directory: set settings.audit.sink to stdout, or settings.audit.file to a path on one of extraVolumes" }}
{{- end }}
{{- if and .keyProcess.separate (semverCompare "<1.29.0-0" $.Capabilities.KubeVersion.Version) }}
  {{- fail "keyProcess.separate needs Kubernetes 1.29, for sidecar containers" }}
{{- end }}
{{- if and .backup.enabled (not (and .backup.recipientSecret .backup.credentialsSecret)) }}
  {{- fail "backup.enabled needs backup.recipientSecret and backup.credentialsSecret" }}
{{- end }}
{{- if and .monitoring.prometheusRule (not .monitoring.serviceMonitor) }}
  {{- fail "monitoring.prometheusRule needs monitoring.serviceMonitor, whose labels the rules select by" }}
{{- end }}
{{- end }}
