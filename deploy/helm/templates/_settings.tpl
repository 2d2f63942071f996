{{/* kemd's settings as KEMD_* variables: the chart's own, then those of .Values.settings. */}}
{{- define "kemd.environment" -}}
{{- $keys := ternary "/etc/kemd/keys" "/etc/kemd/secrets" .Values.keyProcess.separate }}
{{- $variables := dict
  "KEMD_DATA_DIR" "/var/lib/kemd"
  "KEMD_LISTEN" "0.0.0.0:8443"
  "KEMD_METRICS_LISTEN" "0.0.0.0:9464"
  "KEMD_MASTER_KEY_FILE" (printf "%s/master.key" $keys)
  "KEMD_TLS_CERT" "/etc/kemd/secrets/tls.crt"
  "KEMD_TLS_KEY" "/etc/kemd/secrets/tls.key"
  "KEMD_TLS_CLIENT_CA" "/etc/kemd/secrets/client-ca.crt"
  "KEMD_POLICY_FILE" "/etc/kemd/policy/policy.toml"
  "KEMD_TIMEOUTS_DRAIN_DELAY" (printf "%ds" (int .Values.shutdown.delaySeconds))
  "KEMD_TIMEOUTS_DRAIN" (printf "%ds" (int .Values.shutdown.drainSeconds))
-}}
{{- if .Values.store.postgresql.existingSecret }}
  {{- $_ := set $variables "KEMD_STORE_URL_FILE" "/etc/kemd/secrets/store-url" }}
{{- end }}
{{- if .Values.keyProcess.separate }}
  {{- $_ := set $variables "KEMD_KEY_PROCESS_SOCKET" "/run/kemd/keys.sock" }}
{{- end }}
{{- /* By default the recipient is in the data directory, where the server could write its own. */}}
{{- if or .Values.backup.recipientSecret .Values.keyProcess.separate }}
  {{- $_ := set $variables "KEMD_BACKUP_RECIPIENT" (printf "%s/backup-recipient.pem" $keys) }}
{{- end }}
{{- if .Values.tls.crlSecret }}
  {{- $_ := set $variables "KEMD_TLS_CRL" "/etc/kemd/secrets/crl.pem" }}
{{- end }}
{{- with .Values.tokenIssuers }}
  {{- $issuers := list }}
  {{- $inCluster := dict
    "jwks_url" "https://kubernetes.default.svc/openid/v1/jwks"
    "ca" "/etc/kemd/cluster/ca.crt"
    "token_file" "/etc/kemd/cluster/token"
  -}}
  {{- range . }}
    {{- $issuers = append $issuers (merge (omit . "inCluster") (ternary $inCluster dict (.inCluster | default false))) }}
  {{- end }}
  {{- $_ := set $variables "KEMD_JWT_ISSUERS" (toJson $issuers) }}
{{- end }}
{{- if .Values.card.resource }}
  {{- $_ := set $variables "KEMD_CARD_DEVICES" (printf "mmap:%s" (join ",mmap:" .Values.card.devices)) }}
{{- end }}
{{- include "kemd.addSetting" (list $variables "settings" .Values.settings) }}
{{- range $name, $value := $variables }}
- name: {{ $name }}
  value: {{ $value | replace "$" "$$" | quote }}
{{- end }}
{{- end }}

{{/* Takes (list VARIABLES DOTTED-NAME VALUE), and adds the value, or a table's values. */}}
{{- define "kemd.addSetting" -}}
{{- $variables := first . }}
{{- $name := index . 1 }}
{{- $value := index . 2 }}
{{- $variable := trimPrefix "settings." $name | replace "." "_" | upper | printf "KEMD_%s" }}
{{- if kindIs "map" $value }}
  {{- range $key, $inner := $value }}
    {{- include "kemd.addSetting" (list $variables (printf "%s.%s" $name $key) $inner) }}
  {{- end }}
{{- else if hasPrefix "KEMD_STORE_URL" $variable }}
  {{- fail (printf "%s: put the URL in a Secret, and name it in store.postgresql.existingSecret" $name) }}
{{- else if hasKey $variables $variable }}
  {{- fail (printf "%s is managed by the chart; see values.yaml for the value that sets it" $name) }}
{{- else if kindIs "slice" $value }}
  {{- $_ := set $variables $variable (join "," $value) }}
{{- else if kindIs "string" $value }}
  {{- $_ := set $variables $variable $value }}
{{- else if not (kindIs "invalid" $value) }}
  {{- /* Helm would print a million as 1e+06. */}}
  {{- $_ := set $variables $variable (toJson $value) }}
{{- end }}
{{- end }}
