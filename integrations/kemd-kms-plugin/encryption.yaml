# For kube-apiserver's --encryption-provider-config. See docs/integrations.md.
apiVersion: apiserver.config.k8s.io/v1
kind: EncryptionConfiguration
resources:
  - resources: [secrets]
    providers:
      - kms:
          apiVersion: v2
          # It is stored with every Secret, so it can never change.
          name: kemd
          endpoint: unix:///run/kemd-kms/kms.sock
          timeout: 5s
      # Reads the Secrets that were stored before. Remove it once they are all rewritten.
      - identity: {}
