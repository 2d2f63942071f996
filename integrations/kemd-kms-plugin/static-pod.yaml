# Copy to /etc/kubernetes/manifests on every control-plane host. See docs/integrations.md.
apiVersion: v1
kind: Pod
metadata:
  name: kemd-kms-plugin
  namespace: kube-system
spec:
  # The API server needs the plugin before the cluster has a network or DNS.
  hostNetwork: true
  dnsPolicy: Default
  priorityClassName: system-node-critical
  automountServiceAccountToken: false
  containers:
    - name: plugin
      image: kemd:0.1.1
      command: [kemd-kms-plugin, --key, cluster, --socket, /run/kemd-kms/kms.sock]
      env:
        # Outside this cluster. Separate replicas with commas.
        - {name: KEMCTL_SERVER, value: "https://kemd.example.com:8443"}
        - {name: KEMCTL_CREDENTIALS, value: /etc/kemd-kms}
      livenessProbe:
        httpGet: {host: 127.0.0.1, port: 9465, path: /healthz}
      resources:
        requests: {cpu: 10m, memory: 32Mi}
        limits: {memory: 128Mi}
      securityContext:
        # The socket is for its owner alone, and the API server runs as root.
        runAsUser: 0
        runAsGroup: 0
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
        seccompProfile: {type: RuntimeDefault}
      volumeMounts:
        - {name: socket, mountPath: /run/kemd-kms}
        - {name: credentials, mountPath: /etc/kemd-kms, readOnly: true}
  volumes:
    - name: socket
      hostPath: {path: /run/kemd-kms, type: DirectoryOrCreate}
    - name: credentials
      hostPath: {path: /etc/kemd-kms, type: Directory}
