{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "kemd.metadata" (list . "server" "") | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "kemd.selector" (list . "server") | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: api}]
      {{- with .Values.networkPolicy.clients }}
      from:
        {{- toYaml . | nindent 8 }}
        - podSelector:
            matchLabels: {{- include "kemd.selector" (list $ "backup") | nindent 14 }}
      {{- end }}
    - ports: [{port: metrics}]
      from:
        {{- with .Values.networkPolicy.scrapers }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
        - podSelector:
            matchLabels: {{- include "kemd.selector" (list . "test") | nindent 14 }}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- if .Values.store.postgresql.existingSecret }}
    - ports: [{port: {{ .Values.store.postgresql.port }}}]
    {{- end }}
    {{- if .Values.tokenIssuers }}
    - ports: [{port: 443}, {port: 6443}]
    {{- end }}
    {{- with .Values.networkPolicy.egress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
