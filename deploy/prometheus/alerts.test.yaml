# promtool test rules. Each alert is quiet at one time and fires at a later one.
rule_files: [../helm/files/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: one replica fails, then the other
    interval: 1m
    input_series:
      - series: kemd_ready{job="kemd", instance="a"}
        values: 1 0x20
      - series: kemd_ready{job="kemd", instance="b"}
        values: 1x9 0x10
    alert_rule_test:
      - {alertname: KemdDown, eval_time: 11m, exp_alerts: []}
      - alertname: KemdDown
        eval_time: 12m
        exp_alerts:
          - exp_labels: {job: kemd, severity: critical}
            exp_annotations:
              summary: "No replica is ready."
              runbook: docs/monitoring.md#kemddown

  - name: the last replica vanishes
    interval: 1m
    input_series:
      - series: kemd_ready{job="kemd", instance="a"}
        values: 1 stale
      - series: kemd_ready{job="kemd", instance="b"}
        values: 1x9 stale
    alert_rule_test:
      - {alertname: KemdDown, eval_time: 11m, exp_alerts: []}
      - alertname: KemdDown
        eval_time: 12m
        exp_alerts:
          - exp_labels: {job: kemd, severity: critical}
            exp_annotations:
              summary: "No replica is ready."
              runbook: docs/monitoring.md#kemddown

  - name: a replica cannot be scraped
    interval: 1m
    input_series:
      - series: up{job="kemd", instance="a"}
        values: 1 0x20
      - series: up{job="kemd", instance="b"}
        values: 1x20
    alert_rule_test:
      - {alertname: KemdReplicaNotReady, eval_time: 5m, exp_alerts: []}
      - alertname: KemdReplicaNotReady
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: kemd, instance: a, severity: warning}
            exp_annotations:
              summary: "a is down or not ready."
              runbook: docs/monitoring.md#kemdreplicanotready

  - name: a replica is not ready
    interval: 1m
    input_series:
      - series: kemd_ready{job="kemd", instance="a"}
        values: 1 0x20
      - series: kemd_ready{job="kemd", instance="b"}
        values: 1x20
    alert_rule_test:
      - {alertname: KemdReplicaNotReady, eval_time: 5m, exp_alerts: []}
      - alertname: KemdReplicaNotReady
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: kemd, instance: a, severity: warning}
            exp_annotations:
              summary: "a is down or not ready."
              runbook: docs/monitoring.md#kemdreplicanotready

  - name: callers' mistakes do not count, and the store's do
    interval: 1m
    input_series:
      - series: kemd_requests_total{job="kemd", outcome="OK"}
        values: 0+45x30
      - series: kemd_requests_total{job="kemd", outcome="KEY_NOT_FOUND"}
        values: 0+45x30
      - series: kemd_requests_total{job="kemd", outcome="STORE_UNAVAILABLE"}
        values: 0x15 10+10x15
    alert_rule_test:
      - {alertname: KemdErrors, eval_time: 15m, exp_alerts: []}
      - alertname: KemdErrors
        eval_time: 25m
        exp_alerts:
          - exp_labels: {job: kemd, severity: critical}
            exp_annotations:
              summary: "10% of calls fail through no fault of the caller."
              runbook: docs/monitoring.md#kemderrors

  - name: one damaged record is enough
    interval: 1m
    input_series:
      - series: kemd_refusals_total{job="kemd", reason="RECORD_DAMAGED"}
        values: 0x5 1x5
      - series: kemd_refusals_total{job="kemd", reason="OPEN_FAILED"}
        values: 0+9x10
    alert_rule_test:
      - {alertname: KemdRecordDamaged, eval_time: 5m, exp_alerts: []}
      - alertname: KemdRecordDamaged
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: kemd, severity: critical}
            exp_annotations:
              summary: "A stored key failed its authentication."
              runbook: docs/monitoring.md#kemdrecorddamaged

  - name: a burst and a rate limit pass, lasting overload does not
    interval: 1m
    input_series:
      - series: kemd_refusals_total{job="kemd", reason="OVERLOADED"}
        values: 0 500x10 600+100x10
      - series: kemd_refusals_total{job="kemd", reason="RATE_LIMITED"}
        values: 0+100x22
    alert_rule_test:
      - {alertname: KemdShedding, eval_time: 7m, exp_alerts: []}
      - alertname: KemdShedding
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: kemd, severity: warning}
            exp_annotations:
              summary: "Work or connections are being refused for lack of capacity."
              runbook: docs/monitoring.md#kemdshedding

  - name: the connection limit counts, failed handshakes do not
    interval: 1m
    input_series:
      - series: kemd_connections_refused_total{job="kemd", cause="limit"}
        values: 0x10 1+1x10
      - series: kemd_connections_refused_total{job="kemd", cause="handshake"}
        values: 0+9x20
    alert_rule_test:
      - {alertname: KemdShedding, eval_time: 10m, exp_alerts: []}
      - alertname: KemdShedding
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: kemd, severity: warning}
            exp_annotations:
              summary: "Work or connections are being refused for lack of capacity."
              runbook: docs/monitoring.md#kemdshedding

  - name: slow batches pass, slow single calls do not
    interval: 1m
    input_series:
      - series: kemd_request_duration_seconds_bucket{job="kemd", operation="decapsulate", le="0.0256"}
        values: 0+100x15 1590+90x20
      - series: kemd_request_duration_seconds_bucket{job="kemd", operation="decapsulate", le="0.2048"}
        values: 0+100x36
      - series: kemd_request_duration_seconds_bucket{job="kemd", operation="decapsulate", le="+Inf"}
        values: 0+100x36
      - series: kemd_request_duration_seconds_bucket{job="kemd", operation="batch_decapsulate", le="0.0256"}
        values: 0x36
      - series: kemd_request_duration_seconds_bucket{job="kemd", operation="batch_decapsulate", le="0.2048"}
        values: 0+100x36
      - series: kemd_request_duration_seconds_bucket{job="kemd", operation="batch_decapsulate", le="+Inf"}
        values: 0+100x36
    alert_rule_test:
      - {alertname: KemdSlow, eval_time: 15m, exp_alerts: []}
      - alertname: KemdSlow
        eval_time: 30m
        exp_alerts:
          - exp_labels: {job: kemd, severity: warning}
            exp_annotations:
              summary: "One single decapsulation in a hundred takes over 50 ms."
              runbook: docs/monitoring.md#kemdslow

  - name: the store is out of reach
    interval: 1m
    input_series:
      - series: kemd_store_age_seconds{job="kemd", instance="a"}
        values: 0.5x3 60+60x3
    alert_rule_test:
      - {alertname: KemdStoreStale, eval_time: 4m, exp_alerts: []}
      - alertname: KemdStoreStale
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: kemd, instance: a, severity: critical}
            exp_annotations:
              summary: "a last reached the store 2m 0s ago."
              runbook: docs/monitoring.md#kemdstorestale

  - name: the store fills its disk, and later loses commits
    interval: 1m
    input_series:
      - series: kemd_store_full{job="kemd", instance="a"}
        values: 0 0 1 0x3
      - series: kemd_store_forks_total{job="kemd", instance="a"}
        values: 0x4 1x2
    alert_rule_test:
      - {alertname: KemdStoreFull, eval_time: 1m, exp_alerts: []}
      - alertname: KemdStoreFull
        eval_time: 2m
        exp_alerts:
          - exp_labels: {job: kemd, instance: a, severity: critical}
            exp_annotations:
              summary: "a cannot change keys: the store's disk is full."
              runbook: docs/monitoring.md#kemdstorefull
      - {alertname: KemdStoreForked, eval_time: 4m, exp_alerts: []}
      - alertname: KemdStoreForked
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: kemd, severity: critical}
            exp_annotations:
              summary: "The store has lost commits, so a disabled version may be enabled again."
              runbook: docs/monitoring.md#kemdstoreforked

  - name: a reset passes, a dead card does not
    interval: 1m
    input_series:
      - series: kemd_device_up{job="kemd", instance="a", device="uio0"}
        values: 1 0 1 0x5
    alert_rule_test:
      - {alertname: KemdDeviceDown, eval_time: 4m, exp_alerts: []}
      - alertname: KemdDeviceDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: kemd, instance: a, device: uio0, severity: critical}
            exp_annotations:
              summary: "uio0 on a takes no work."
              runbook: docs/monitoring.md#kemddevicedown

  - name: old faults pass, a new one does not
    interval: 1m
    input_series:
      - series: kemd_device_faults_total{job="kemd", instance="a", device="uio0"}
        values: 3x5 4x5
    alert_rule_test:
      - {alertname: KemdDeviceFaults, eval_time: 5m, exp_alerts: []}
      - alertname: KemdDeviceFaults
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: kemd, instance: a, device: uio0, severity: warning}
            exp_annotations:
              summary: "uio0 on a has faulted."
              runbook: docs/monitoring.md#kemddevicefaults

  - name: the card stays full
    interval: 1m
    input_series:
      - series: kemd_fallback_items_total{job="kemd", instance="a", cause="full"}
        values: 0+10x20
    alert_rule_test:
      - {alertname: KemdFallback, eval_time: 10m, exp_alerts: []}
      - alertname: KemdFallback
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: kemd, instance: a, cause: full, severity: warning}
            exp_annotations:
              summary: "a does the card's work in software (cause: full)."
              runbook: docs/monitoring.md#kemdfallback

  - name: a rotation is never done
    interval: 1m
    input_series:
      - series: kemd_schedule_overdue_seconds{job="kemd", instance="a"}
        values: 0+60x30
      - series: kemd_schedule_overdue_seconds{job="kemd", instance="b"}
        values: 0x30
    alert_rule_test:
      - {alertname: KemdRotationOverdue, eval_time: 15m, exp_alerts: []}
      - alertname: KemdRotationOverdue
        eval_time: 25m
        exp_alerts:
          - exp_labels: {job: kemd, severity: warning}
            exp_annotations:
              summary: "A scheduled rotation or destruction is 25m 0s late."
              runbook: docs/monitoring.md#kemdrotationoverdue

  - name: a certificate comes within 14 days, then 2, of its end
    interval: 1m
    input_series:
      - series: kemd_certificate_expiry_timestamp_seconds{job="kemd", certificate="server"}
        values: 1210200x30 172800x30
      - series: kemd_certificate_expiry_timestamp_seconds{job="kemd", certificate="client_ca"}
        values: 9000000x60
    alert_rule_test:
      - {alertname: KemdCertificateExpiring, eval_time: 15m, exp_alerts: []}
      - alertname: KemdCertificateExpiring
        eval_time: 25m
        exp_alerts:
          - exp_labels: {job: kemd, certificate: server, severity: warning}
            exp_annotations:
              summary: "The server certificate has under 14 days left."
              runbook: docs/monitoring.md#kemdcertificateexpiring
      - alertname: KemdCertificateExpiring
        eval_time: 45m
        exp_alerts:
          - exp_labels: {job: kemd, certificate: server, severity: warning}
            exp_annotations:
              summary: "The server certificate has under 14 days left."
              runbook: docs/monitoring.md#kemdcertificateexpiring
          - exp_labels: {job: kemd, certificate: server, severity: critical}
            exp_annotations:
              summary: "The server certificate has under 2 days left."
              runbook: docs/monitoring.md#kemdcertificateexpiring

  - name: a file stays broken
    interval: 1m
    input_series:
      - series: kemd_reload_failing{job="kemd", instance="a", file="policy"}
        values: 0 1x10
      - series: kemd_reload_failing{job="kemd", instance="a", file="jwks"}
        values: 0x10
    alert_rule_test:
      - {alertname: KemdReloadFailing, eval_time: 5m, exp_alerts: []}
      - alertname: KemdReloadFailing
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: kemd, instance: a, file: policy, severity: warning}
            exp_annotations:
              summary: "a cannot load its new policy file."
              runbook: docs/monitoring.md#kemdreloadfailing

  - name: the audit log stalls
    interval: 1m
    input_series:
      - series: kemd_audit_stalled{job="kemd", instance="a"}
        values: 0 1x5
    alert_rule_test:
      - {alertname: KemdAuditStalled, eval_time: 1m, exp_alerts: []}
      - alertname: KemdAuditStalled
        eval_time: 2m
        exp_alerts:
          - exp_labels: {job: kemd, instance: a, severity: critical}
            exp_annotations:
              summary: "a cannot write its audit log."
              runbook: docs/monitoring.md#kemdauditstalled

  - name: a restart passes, a dropped record does not
    interval: 1m
    input_series:
      - series: kemd_audit_dropped_records_total{job="kemd", instance="a"}
        values: 7 7 0 0 1
    alert_rule_test:
      - {alertname: KemdAuditLoss, eval_time: 3m, exp_alerts: []}
      - alertname: KemdAuditLoss
        eval_time: 4m
        exp_alerts:
          - exp_labels: {job: kemd, instance: a, severity: critical}
            exp_annotations:
              summary: "a has dropped audit records."
              runbook: docs/monitoring.md#kemdauditloss

  - name: an issuer may stumble, but not stay down
    interval: 1m
    input_series:
      - series: kemd_issuers_failing{job="kemd", instance="a"}
        values: 1x5 0x5 1x20
    alert_rule_test:
      - {alertname: KemdIssuerFailing, eval_time: 20m, exp_alerts: []}
      - alertname: KemdIssuerFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: {job: kemd, instance: a, severity: warning}
            exp_annotations:
              summary: "a cannot fetch a token issuer's keys."
              runbook: docs/monitoring.md#kemdissuerfailing

  - name: a steady trickle of refused identities passes, a jump does not
    interval: 1m
    input_series:
      - series: kemd_refusals_total{job="kemd", reason="UNAUTHENTICATED"}
        values: 0+30x360 11400+600x20
    alert_rule_test:
      - {alertname: KemdIdentitiesRefused, eval_time: 6h, exp_alerts: []}
      - alertname: KemdIdentitiesRefused
        eval_time: 6h15m
        exp_alerts:
          - exp_labels: {job: kemd, severity: warning}
            exp_annotations:
              summary: "Far more tokens or certificates are being refused than usual."
              runbook: docs/monitoring.md#kemdidentitiesrefused

  - name: a nightly backup is enough, until one is missed
    interval: 4m
    input_series:
      - series: kemd_last_backup_timestamp_seconds{job="kemd"}
        values: 0x359 86400x450
    alert_rule_test:
      - {alertname: KemdBackupOld, eval_time: 49h, exp_alerts: []}
      - alertname: KemdBackupOld
        eval_time: 51h
        exp_alerts:
          - exp_labels: {job: kemd, severity: warning}
            exp_annotations:
              summary: "No backup has been completed for over a day."
              runbook: docs/monitoring.md#kemdbackupold
