# Values for three monitored replicas with nightly backups. docs/deployment.md makes the Secrets.
replicas: 3
masterKey:
  existingSecret: kemd-master-key
tls:
  existingSecret: kemd-tls
store:
  postgresql:
    existingSecret: kemd-postgresql
monitoring:
  serviceMonitor: true
  prometheusRule: true
  dashboard: true
backup:
  enabled: true
  recipientSecret: kemd-backup-recipient
  credentialsSecret: kemd-backup
