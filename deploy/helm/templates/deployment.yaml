{{- $name := include "kemd.name" . }}
{{- $selector := include "kemd.selector" (list . "server") }}
{{- $postgresql := .Values.store.postgresql }}
{{- $separate := .Values.keyProcess.separate }}
{{- $inCluster := false }}
{{- range .Values.tokenIssuers }}
  {{- $inCluster = or $inCluster .inCluster }}
{{- end }}
{{- $resources := deepCopy (.Values.resources | default dict) }}
{{- $keyResources := deepCopy (.Values.keyProcess.resources | default dict) }}
{{- with .Values.card.resource }}
  {{- $_ := merge (ternary $keyResources $resources $separate) (dict "limits" (dict . (len $.Values.card.devices))) }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "kemd.metadata" (list . "server" "") | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  strategy:
    {{- if not $postgresql.existingSecret }}
    type: Recreate
    {{- else if .Values.card.resource }}
    # A new pod may need the card that an old one holds.
    type: RollingUpdate
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
    {{- else }}
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
    {{- end }}
  selector:
    matchLabels: {{- $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (fromYaml $selector) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "kemd.pod" . | nindent 6 }}
      serviceAccountName: {{ $name }}
      terminationGracePeriodSeconds: {{ add .Values.shutdown.delaySeconds .Values.shutdown.drainSeconds 5 }}
      {{- with .Values.affinity }}
      affinity: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- if and (include "kemd.replicated" .) .Values.topologySpread.keys }}
      topologySpreadConstraints:
        {{- range .Values.topologySpread.keys }}
        - topologyKey: {{ quote . }}
          maxSkew: 1
          whenUnsatisfiable: {{ $.Values.topologySpread.whenUnsatisfiable }}
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels: {{- $selector | nindent 14 }}
        {{- end }}
      {{- end }}
      {{- if $separate }}
      # A sidecar starts before the server and is stopped after it, so a drain still has its keys.
      initContainers:
        - name: keys
          restartPolicy: Always
          command: [kemd, key-process]
          {{- $container := include "kemd.container" . | fromYaml }}
          {{- $_ := set $container.securityContext "runAsUser" (int .Values.keyProcess.runAsUser) }}
          {{- toYaml $container | nindent 10 }}
          env:
            {{- include "kemd.environment" . | trim | nindent 12 }}
            {{- with .Values.keyProcess.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          resources: {{- toYaml $keyResources | nindent 12 }}
          volumeMounts:
            - {name: keys, mountPath: /etc/kemd/keys, readOnly: true}
            - {name: socket, mountPath: /run/kemd}
            {{- with .Values.keyProcess.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      {{- end }}
      containers:
        - name: kemd
          {{- include "kemd.container" . | nindent 10 }}
          env:
            {{- include "kemd.environment" . | trim | nindent 12 }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: api, containerPort: 8443}
            - {name: metrics, containerPort: 9464}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            failureThreshold: 90
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 3
            failureThreshold: 2
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{- toYaml $resources | nindent 12 }}
          # Whole directories, never a subPath: only those are updated in a running pod.
          volumeMounts:
            - {name: secrets, mountPath: /etc/kemd/secrets, readOnly: true}
            - {name: policy, mountPath: /etc/kemd/policy, readOnly: true}
            {{- if $inCluster }}
            - {name: cluster, mountPath: /etc/kemd/cluster, readOnly: true}
            {{- end }}
            {{- if $separate }}
            - {name: socket, mountPath: /run/kemd, readOnly: true}
            {{- end }}
            {{- if not $postgresql.existingSecret }}
            - {name: data, mountPath: /var/lib/kemd}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: secrets
          projected:
            defaultMode: 288 # 0440
            sources:
              {{- if not $separate }}
              {{- include "kemd.keySources" . | nindent 14 }}
              {{- end }}
              - secret:
                  name: {{ include "kemd.tlsSecret" . | quote }}
                  items: [{key: tls.crt, path: tls.crt}, {key: tls.key, path: tls.key}]
              - secret:
                  name: {{ .Values.tls.clientCaSecret | default (include "kemd.tlsSecret" .) | quote }}
                  items: [{key: ca.crt, path: client-ca.crt}]
              {{- with .Values.tls.crlSecret }}
              - secret:
                  name: {{ quote . }}
                  items: [{key: crl.pem, path: crl.pem}]
              {{- end }}
              {{- with $postgresql.existingSecret }}
              - secret:
                  name: {{ quote . }}
                  items: [{key: {{ quote $postgresql.key }}, path: store-url}]
              {{- end }}
        {{- if $separate }}
        - name: keys
          projected:
            defaultMode: 288 # 0440
            sources: {{- include "kemd.keySources" . | nindent 14 }}
        - name: socket
          emptyDir: {medium: Memory, sizeLimit: 1Mi}
        {{- end }}
        {{- if $inCluster }}
        # Any service account may read the cluster's signing keys, and this one may do nothing else.
        - name: cluster
          projected:
            defaultMode: 288 # 0440
            sources:
              - serviceAccountToken: {path: token}
              - configMap:
                  name: kube-root-ca.crt
                  items: [{key: ca.crt, path: ca.crt}]
        {{- end }}
        - name: policy
          configMap:
            name: {{ $name }}-policy
        {{- if not $postgresql.existingSecret }}
        - name: data
          persistentVolumeClaim:
            claimName: {{ .Values.store.sqlite.volume.existingClaim | default (printf "%s-data" $name) | quote }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "kemd.metadata" (list . "server" "") | nindent 2 }}
automountServiceAccountToken: false
{{- if not $postgresql.existingSecret }}
{{- include "kemd.claim" (list . "data" .Values.store.sqlite.volume) }}
{{- end }}
