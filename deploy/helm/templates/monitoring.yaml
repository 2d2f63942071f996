{{- $name := include "kemd.name" . }}
{{- if .Values.monitoring.serviceMonitor }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "kemd.metadata" (list . "monitoring" "") | nindent 2 }}
    {{- with .Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels: {{- include "kemd.selector" (list . "headless") | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ .Values.monitoring.interval }}
      relabelings:
        - {action: replace, targetLabel: job, replacement: {{ .Release.Namespace }}/{{ $name }}}
{{- end }}
{{- if .Values.monitoring.prometheusRule }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "kemd.metadata" (list . "monitoring" "") | nindent 2 }}
    {{- with .Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- .Files.Get "files/alerts.yaml" | replace `job="kemd"` (printf `job="%s/%s"` .Release.Namespace $name) | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "kemd.metadata" (list . "monitoring" "-dashboard") | nindent 2 }}
    grafana_dashboard: "1"
data:
  kemd.json: | {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
