{{/* Short enough for a CronJob's name, which may have 52 characters, with "-backup". */}}
{{- define "kemd.name" -}}
{{- $name := ternary .Release.Name (printf "%s-kemd" .Release.Name) (contains "kemd" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | trunc 45 | trimSuffix "-" -}}
{{- end }}

{{- define "kemd.host" -}}
{{ include "kemd.name" . }}.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "kemd.headlessHost" -}}
{{ include "kemd.name" . }}-headless.{{ .Release.Namespace }}.svc
{{- end }}

{{/* Takes (list $ COMPONENT). */}}
{{- define "kemd.selector" -}}
app.kubernetes.io/name: kemd
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* Takes (list $ COMPONENT NAME-SUFFIX). Ends inside the labels, so that more can follow. */}}
{{- define "kemd.metadata" -}}
{{- $ := first . -}}
name: {{ include "kemd.name" $ }}{{ last . }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "kemd.selector" (initial .) | nindent 2 }}
  app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $.Release.Service }}
  helm.sh/chart: {{ $.Chart.Name }}-{{ $.Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "kemd.tlsSecret" -}}
{{ .Values.tls.existingSecret | default (printf "%s-tls" (include "kemd.name" .)) }}
{{- end }}

{{/* Not empty if there can be more than one replica. */}}
{{- define "kemd.replicated" -}}
{{ if or .Values.autoscaling.enabled (gt (int .Values.replicas) 1) }}true{{ end }}
{{- end }}

{{/* What every pod of the chart has. */}}
{{- define "kemd.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext: {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- with .Values.image.pullSecrets }}
imagePullSecrets: {{- toYaml . | nindent 2 }}
{{- end }}
{{- range $field := list "nodeSelector" "tolerations" "priorityClassName" }}
{{- with get $.Values $field }}
{{ dict $field . | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{/* What every container has. */}}
{{- define "kemd.container" -}}
{{- with .Values.image -}}
image: "{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}"
imagePullPolicy: {{ .pullPolicy }}
{{- end }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
{{- end }}

{{/* The files that only the key process needs, as sources of a projected volume. */}}
{{- define "kemd.keySources" -}}
- secret:
    name: {{ quote .Values.masterKey.existingSecret }}
    items: [{key: {{ quote .Values.masterKey.key }}, path: master.key}]
{{- with .Values.backup.recipientSecret }}
- secret:
    name: {{ quote . }}
    items: [{key: backup-recipient.pem, path: backup-recipient.pem}]
{{- end }}
{{- end }}

{{- define "kemd.jobResources" -}}
resources:
  requests: {cpu: 50m, memory: 32Mi}
  limits: {memory: 256Mi}
{{- end }}

{{/* Takes (list $ COMPONENT VOLUME-VALUES). */}}
{{- define "kemd.claim" -}}
{{- $volume := last . -}}
{{- if not $volume.existingClaim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "kemd.metadata" (append (initial .) (printf "-%s" (index . 1))) | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
spec:
  accessModes: [ReadWriteOnce]
  {{- with $volume.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ quote $volume.size }}
{{- end }}
{{- end }}
