apiVersion: v1
kind: Pod
metadata:
  {{- include "kemd.metadata" (list . "test" "-test") | nindent 2 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  {{- include "kemd.pod" . | nindent 2 }}
  restartPolicy: Never
  activeDeadlineSeconds: 120
  containers:
    - name: ready
      {{- include "kemd.container" . | nindent 6 }}
      {{- include "kemd.jobResources" . | nindent 6 }}
      # A ready replica has passed its self-tests, and opened the store with the right master key.
      command: [wget, -q, -O, "-", "http://{{ include "kemd.headlessHost" . }}:9464/readyz"]
