{{- with .Values.tls.certManager.issuerRef }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "kemd.metadata" (list $ "server" "") | nindent 2 }}
spec:
  secretName: {{ include "kemd.tlsSecret" $ }}
  issuerRef: {{- toYaml . | nindent 4 }}
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Always}
  usages: [digital signature, server auth]
  dnsNames:
    {{- range list (include "kemd.name" $) (printf "%s-headless" (include "kemd.name" $)) }}
    - {{ . }}
    - {{ . }}.{{ $.Release.Namespace }}
    - {{ . }}.{{ $.Release.Namespace }}.svc
    - {{ . }}.{{ $.Release.Namespace }}.svc.cluster.local
    {{- end }}
    - localhost # for kubectl port-forward
    {{- range $.Values.tls.certManager.dnsNames }}
    - {{ quote . }}
    {{- end }}
{{- end }}
