apiVersion: v1
kind: Service
metadata:
  {{- include "kemd.metadata" (list . "api" "") | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "kemd.selector" (list . "server") | nindent 4 }}
  ports:
    - {name: api, port: {{ .Values.service.port }}, targetPort: api, appProtocol: tls}
---
# Resolves to every ready replica, for gRPC clients that balance their own calls. The metrics port
# is here alone, so that no load balancer publishes it.
apiVersion: v1
kind: Service
metadata:
  {{- include "kemd.metadata" (list . "headless" "-headless") | nindent 2 }}
spec:
  clusterIP: None
  selector: {{- include "kemd.selector" (list . "server") | nindent 4 }}
  ports:
    - {name: api, port: 8443, targetPort: api, appProtocol: tls}
    - {name: metrics, port: 9464, targetPort: metrics, appProtocol: http}
