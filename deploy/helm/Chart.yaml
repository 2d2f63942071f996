apiVersion: v2
name: kemd
description: A post-quantum KEM service
type: application
version: 0.1.1
appVersion: 0.1.1
kubeVersion: ">=1.27.0-0"
keywords: [post-quantum, ml-kem, key-management]
