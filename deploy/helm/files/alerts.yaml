# The chart replaces each job selector with that of its release.
groups:
  - name: kemd
    rules:
      - alert: KemdDown
        expr: max by (job) (kemd_ready{job="kemd"}) == 0 or absent(kemd_ready{job="kemd"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No replica is ready."
          runbook: docs/monitoring.md#kemddown

      - alert: KemdReplicaNotReady
        expr: up{job="kemd"} == 0 or kemd_ready{job="kemd"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is down or not ready."
          runbook: docs/monitoring.md#kemdreplicanotready

      - alert: KemdErrors
        expr: |
          sum by (job) (rate(kemd_requests_total{job="kemd", outcome=~".*_UNAVAILABLE|DEADLINE_EXCEEDED|INTERNAL|RECORD_.*"}[5m]))
          / sum by (job) (rate(kemd_requests_total{job="kemd"}[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls fail through no fault of the caller."
          runbook: docs/monitoring.md#kemderrors

      - alert: KemdRecordDamaged
        expr: sum by (job) (increase(kemd_refusals_total{job="kemd", reason="RECORD_DAMAGED"}[15m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "A stored key failed its authentication."
          runbook: docs/monitoring.md#kemdrecorddamaged

      - alert: KemdShedding
        expr: |
          sum by (job) (rate(kemd_refusals_total{job="kemd", reason="OVERLOADED"}[2m])) > 0
          or sum by (job) (rate(kemd_connections_refused_total{job="kemd", cause="limit"}[2m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Work or connections are being refused for lack of capacity."
          runbook: docs/monitoring.md#kemdshedding

      - alert: KemdSlow
        expr: |
          histogram_quantile(0.99, sum by (job, le) (
            rate(kemd_request_duration_seconds_bucket{job="kemd", operation="decapsulate"}[5m])
          )) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One single decapsulation in a hundred takes over 50 ms."
          runbook: docs/monitoring.md#kemdslow

      - alert: KemdStoreStale
        expr: kemd_store_age_seconds{job="kemd"} > 30
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} last reached the store {{ $value | humanizeDuration }} ago."
          runbook: docs/monitoring.md#kemdstorestale

      - alert: KemdStoreFull
        expr: kemd_store_full{job="kemd"} == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot change keys: the store's disk is full."
          runbook: docs/monitoring.md#kemdstorefull

      - alert: KemdStoreForked
        expr: sum by (job) (increase(kemd_store_forks_total{job="kemd"}[1h])) > 0
        labels: {severity: critical}
        annotations:
          summary: "The store has lost commits, so a disabled version may be enabled again."
          runbook: docs/monitoring.md#kemdstoreforked

      - alert: KemdDeviceDown
        expr: kemd_device_up{job="kemd"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} takes no work."
          runbook: docs/monitoring.md#kemddevicedown

      - alert: KemdDeviceFaults
        expr: increase(kemd_device_faults_total{job="kemd"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} has faulted."
          runbook: docs/monitoring.md#kemddevicefaults

      - alert: KemdFallback
        expr: rate(kemd_fallback_items_total{job="kemd"}[5m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does the card's work in software (cause: {{ $labels.cause }})."
          runbook: docs/monitoring.md#kemdfallback

      - alert: KemdRotationOverdue
        expr: max by (job) (kemd_schedule_overdue_seconds{job="kemd"}) > 900
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A scheduled rotation or destruction is {{ $value | humanizeDuration }} late."
          runbook: docs/monitoring.md#kemdrotationoverdue

      - alert: KemdCertificateExpiring
        expr: min by (job, certificate) (kemd_certificate_expiry_timestamp_seconds{job="kemd"}) - time() < 14 * 86400
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.certificate }} certificate has under 14 days left."
          runbook: docs/monitoring.md#kemdcertificateexpiring

      - alert: KemdCertificateExpiring
        expr: min by (job, certificate) (kemd_certificate_expiry_timestamp_seconds{job="kemd"}) - time() < 2 * 86400
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.certificate }} certificate has under 2 days left."
          runbook: docs/monitoring.md#kemdcertificateexpiring

      - alert: KemdReloadFailing
        expr: kemd_reload_failing{job="kemd"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot load its new {{ $labels.file }} file."
          runbook: docs/monitoring.md#kemdreloadfailing

      - alert: KemdAuditStalled
        expr: kemd_audit_stalled{job="kemd"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot write its audit log."
          runbook: docs/monitoring.md#kemdauditstalled

      - alert: KemdAuditLoss
        expr: increase(kemd_audit_dropped_records_total{job="kemd"}[15m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has dropped audit records."
          runbook: docs/monitoring.md#kemdauditloss

      - alert: KemdIssuerFailing
        expr: kemd_issuers_failing{job="kemd"} > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot fetch a token issuer's keys."
          runbook: docs/monitoring.md#kemdissuerfailing

      - alert: KemdIdentitiesRefused
        expr: |
          sum by (job) (rate(kemd_refusals_total{job="kemd", reason="UNAUTHENTICATED"}[5m]))
            > 0.1 + 3 * sum by (job) (rate(kemd_refusals_total{job="kemd", reason="UNAUTHENTICATED"}[6h]))
          or sum by (job) (rate(kemd_connections_refused_total{job="kemd", cause="handshake"}[5m]))
            > 0.1 + 3 * sum by (job) (rate(kemd_connections_refused_total{job="kemd", cause="handshake"}[6h]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Far more tokens or certificates are being refused than usual."
          runbook: docs/monitoring.md#kemdidentitiesrefused

      # The wait makes it 26 hours, and gives a new installation a day for its first backup.
      - alert: KemdBackupOld
        expr: time() - max by (job) (kemd_last_backup_timestamp_seconds{job="kemd"}) > 2 * 3600
        for: 24h
        labels: {severity: warning}
        annotations:
          summary: "No backup has been completed for over a day."
          runbook: docs/monitoring.md#kemdbackupold
