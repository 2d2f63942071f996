{{- if .Values.backup.enabled }}
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "kemd.metadata" (list . "backup" "-backup") | nindent 2 }}
spec:
  schedule: {{ quote .Values.backup.schedule }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 3
      activeDeadlineSeconds: 3600
      template:
        metadata:
          labels: {{- include "kemd.selector" (list . "backup") | nindent 12 }}
        spec:
          {{- include "kemd.pod" . | nindent 10 }}
          restartPolicy: Never
          containers:
            - name: backup
              {{- include "kemd.container" . | nindent 14 }}
              {{- include "kemd.jobResources" . | nindent 14 }}
              # Old backups go only once a new one is safely written.
              command:
                - sh
                - -ec
                - |
                  kemctl backup create --out "/backups/kemd-`date -u +%Y%m%dT%H%M%SZ`.backup"
                  ls -r /backups/kemd-*.backup | tail -n +{{ add1 .Values.backup.keep }} | xargs -r rm
              env:
                - name: KEMCTL_SERVER
                  value: https://{{ include "kemd.host" . }}:{{ .Values.service.port }}
                - name: KEMCTL_CREDENTIALS
                  value: /etc/kemd/credentials
              volumeMounts:
                - {name: credentials, mountPath: /etc/kemd/credentials, readOnly: true}
                - {name: backups, mountPath: /backups}
          volumes:
            - name: credentials
              projected:
                defaultMode: 288 # 0440
                sources:
                  - secret:
                      name: {{ quote .Values.backup.credentialsSecret }}
                      items:
                        - {key: ca.crt, path: ca.pem}
                        - {key: tls.crt, path: cert.pem}
                        - {key: tls.key, path: key.pem}
            - name: backups
              persistentVolumeClaim:
                claimName: {{ .Values.backup.volume.existingClaim | default (printf "%s-backup" (include "kemd.name" .)) | quote }}
{{- include "kemd.claim" (list . "backup" .Values.backup.volume) }}
{{- if not .Values.backup.volume.existingClaim }}
{{- $pod := include "kemd.firstBackupPod" . }}
---
# Storage may bind only once a pod mounts it, and `helm install --wait` waits for that. A Job's pod
# cannot be changed, so a different pod gets a different Job.
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "kemd.metadata" (list . "backup" (printf "-volume-%s" (sha256sum $pod | trunc 8))) | nindent 2 }}
spec:
  backoffLimit: 3
  template: {{- $pod | nindent 4 }}
{{- end }}
{{- end }}

{{- define "kemd.firstBackupPod" -}}
metadata:
  labels: {{- include "kemd.selector" (list . "backup") | nindent 4 }}
spec:
  {{- include "kemd.pod" . | nindent 2 }}
  restartPolicy: Never
  containers:
    - name: check
      {{- include "kemd.container" . | nindent 6 }}
      {{- include "kemd.jobResources" . | nindent 6 }}
      command: [sh, -ec, "touch /backups/.writable; rm /backups/.writable"]
      volumeMounts:
        - {name: backups, mountPath: /backups}
  volumes:
    - name: backups
      persistentVolumeClaim:
        claimName: {{ include "kemd.name" . }}-backup
{{- end }}
