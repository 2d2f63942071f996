{{- $policy := include "kemd.policy" . }}
{{- $name := printf "%s-policy" (include "kemd.name" .) }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "kemd.metadata" (list . "server" "-policy") | nindent 2 }}
data:
  policy.toml: {{ toJson $policy }}
{{- $current := lookup "v1" "ConfigMap" .Release.Namespace $name | dig "data" "policy.toml" "" }}
{{- if and (ne (toString .Values.checkPolicy) "false") .Release.IsUpgrade (ne (trim $current) (trim $policy)) }}
---
# Running pods would keep the old policy, and only the next one to start would fail.
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "kemd.metadata" (list . "policy-check" "-policy-check") | nindent 2 }}
  annotations:
    helm.sh/hook: pre-upgrade
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
data:
  policy.toml: {{ toJson $policy }}
---
apiVersion: v1
kind: Pod
metadata:
  {{- include "kemd.metadata" (list . "policy-check" "-policy-check") | nindent 2 }}
  annotations:
    helm.sh/hook: pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  {{- include "kemd.pod" . | nindent 2 }}
  restartPolicy: Never
  containers:
    - name: check
      {{- include "kemd.container" . | nindent 6 }}
      {{- include "kemd.jobResources" . | nindent 6 }}
      command: [kemctl, policy, check, /etc/kemd/policy/policy.toml]
      volumeMounts:
        - {name: candidate, mountPath: /etc/kemd/policy, readOnly: true}
  volumes:
    - name: candidate
      configMap:
        name: {{ $name }}-check
{{- end }}

{{- define "kemd.policy" -}}
[[grant]]
callers = {{ toJson .Values.administrators }}
keys = ["*"]
rights = ["all"]
{{- if .Values.backup.enabled }}

[[grant]]
callers = [{{ toJson .Values.backup.identity }}]
keys = ["*"]
rights = ["backup"]
{{- end }}

{{ .Values.policy | default "" | trimPrefix "\ufeff" | replace "\r" "" }}
{{- end }}
