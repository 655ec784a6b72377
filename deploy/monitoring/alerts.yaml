# Prometheus rules for one site. Gauges come alike from every replica, hence `max`; counters are each replica's own.
groups:
  - name: signalbox
    rules:
      - alert: SignalboxServiceDown
        expr: |
          (
            label_replace(vector(1), "component", "component-manager", "", "")
            or label_replace(vector(1), "component", "switch-controller", "", "")
            or label_replace(vector(1), "component", "rack-controller", "", "")
            or label_replace(vector(1), "component", "config-controller", "", "")
            or label_replace(vector(1), "component", "site-explorer", "", "")
            or label_replace(vector(1), "component", "bmc-gateway", "", "")
            or label_replace(vector(1), "component", "credential-vault", "", "")
          ) unless on (component) signalbox_ready == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "No replica of {{ $labels.component }} is ready"
          runbook_url: docs/runbook.md#signalboxservicedown
      - alert: SignalboxOutboxLagging
        expr: max by (outbox) (signalbox_outbox_lag_seconds) > 60
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Messages in {{ $labels.outbox }} are not reaching NATS"
          runbook_url: docs/runbook.md#signalboxoutboxlagging
      - alert: SignalboxControllerFailing
        expr: |
          sum(rate(carbide_switches_object_tasks_errored_total[5m])) > 0
          or sum(rate(carbide_racks_object_tasks_errored_total[5m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "A controller keeps failing to load or commit objects"
          runbook_url: docs/runbook.md#signalboxcontrollerfailing
      - alert: SignalboxBackendUnreachable
        expr: |
          sum by (backend) (rate(signalbox_backend_unreachable_total[5m])) > 0
          or sum by (backend) (rate(signalbox_backend_latency_seconds_count{call="poll",result="error"}[5m])) > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "Work is waiting because {{ $labels.backend }} does not answer"
          runbook_url: docs/runbook.md#signalboxbackendunreachable
      - alert: SignalboxBackendSlow
        expr: histogram_quantile(0.9, sum by (backend, le) (rate(signalbox_backend_latency_seconds_bucket{call="poll"}[10m]))) > 5
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "A tenth of the polls of {{ $labels.backend }} take over 5 s"
          runbook_url: docs/runbook.md#signalboxbackendslow
      - alert: SignalboxOutcomeUnknown
        # A series begins at its first count, in which `increase` sees no rise.
        expr: |
          sum by (action) (
            increase(signalbox_ledger_calls_total{outcome="unknown"}[30m]) > 0
            or (signalbox_ledger_calls_total{outcome="unknown"} unless signalbox_ledger_calls_total offset 30m)
          )
        labels: { severity: warning }
        annotations:
          summary: "A {{ $labels.action }} call may or may not have reached its switch"
          runbook_url: docs/runbook.md#signalboxoutcomeunknown
      - alert: SignalboxJobStuck
        expr: max(signalbox_ledger_oldest_lock_seconds) > 4 * 3600
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "A job has held its switch for more than four hours"
          runbook_url: docs/runbook.md#signalboxjobstuck
      - alert: SignalboxSwitchesInError
        expr: sum(max by (reason) (signalbox_switches_in_trouble{reason="error"})) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Switches in Error: {{ $value }}"
          runbook_url: docs/runbook.md#signalboxswitchesinerror
      - alert: SignalboxSwitchesUnreachable
        expr: sum(max by (reason) (signalbox_switches_in_trouble{reason="unreachable"})) > 0
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: "Ready switches whose BMC does not answer: {{ $value }}"
          runbook_url: docs/runbook.md#signalboxswitchesunreachable
      - alert: SignalboxSwitchesNeedOperator
        expr: sum(max by (reason) (signalbox_switches_in_trouble{reason=~"manual|bmc|bring_up_unfinished|password_owed|unknown_state|doubt|may_repeat"})) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Switches that wait for an operator: {{ $value }}"
          runbook_url: docs/runbook.md#signalboxswitchesneedoperator
      - alert: SignalboxSwitchesOverdue
        expr: sum(max by (reason) (signalbox_switches_in_trouble{reason="overdue"})) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Switches that have been in one state for too long: {{ $value }}"
          runbook_url: docs/runbook.md#signalboxswitchesoverdue
      - alert: SignalboxRacksInTrouble
        expr: sum(max by (reason) (signalbox_racks_in_trouble{reason=~"error|overdue|unknown_state|may_repeat"})) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Racks whose maintenance has failed, is overdue or is held after a failover: {{ $value }}"
          runbook_url: docs/runbook.md#signalboxracksintrouble
      - alert: SignalboxResourcesFailing
        expr: max by (kind) (signalbox_resources_in_trouble) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.kind }} resources that do not hold: {{ $value }}"
          runbook_url: docs/runbook.md#signalboxresourcesfailing
      - alert: SignalboxCertificateExpiring
        # Within 30 days, and in the last fifth of its life, so that a short-lived one is given time to be renewed.
        expr: |
          min by (use, source) (
            0 < signalbox_certificate_expiry_timestamp_seconds - time() < 30 * 86400
            < (signalbox_certificate_expiry_timestamp_seconds - signalbox_certificate_start_timestamp_seconds) / 5
          )
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The {{ $labels.use }} certificate {{ $labels.source }} expires in {{ $value | humanizeDuration }}"
          runbook_url: docs/runbook.md#signalboxcertificateexpiring
      - alert: SignalboxCertificateExpired
        expr: min by (use, source) (signalbox_certificate_expiry_timestamp_seconds) <= time()
        labels: { severity: critical }
        annotations:
          summary: "The {{ $labels.use }} certificate {{ $labels.source }} has expired"
          runbook_url: docs/runbook.md#signalboxcertificateexpired
      - alert: SignalboxCertificateRefused
        expr: max by (use, source) (signalbox_certificate_file_refused) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The {{ $labels.use }} certificate {{ $labels.source }} has changed into one that cannot be used"
          runbook_url: docs/runbook.md#signalboxcertificaterefused
