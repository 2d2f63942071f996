apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "kemd.metadata" (list . "server" "-policy") | nindent 2 }}
data:
  policy.toml: |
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
    {{- with .Values.policy }}
    {{ trimPrefix "\ufeff" . | replace "\r" "" | nindent 4 }}
    {{- end }}
