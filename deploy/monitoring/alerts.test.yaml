rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - name: a service is down when its last replica is unready or gone
    interval: 1m
    input_series:
      - { series: 'signalbox_ready{component="component-manager",instance="a"}', values: 1+0x30 }
      - { series: 'signalbox_ready{component="switch-controller",instance="a"}', values: 1+0x30 }
      - { series: 'signalbox_ready{component="rack-controller",instance="a"}', values: 1+0x30 }
      - { series: 'signalbox_ready{component="config-controller",instance="a"}', values: 1+0x30 }
      - { series: 'signalbox_ready{component="site-explorer",instance="a"}', values: 1+0x30 }
      - { series: 'signalbox_ready{component="credential-vault",instance="a"}', values: 1+0x30 }
      - { series: 'signalbox_ready{component="bmc-gateway",instance="a"}', values: 0+0x30 }
      - { series: 'signalbox_ready{component="bmc-gateway",instance="b"}', values: 1+0x10 stale }
    alert_rule_test:
      - { alertname: SignalboxServiceDown, eval_time: 15m, exp_alerts: [] }
      - alertname: SignalboxServiceDown
        eval_time: 17m
        exp_alerts:
          - exp_labels: { severity: critical, component: bmc-gateway }
            exp_annotations:
              summary: "No replica of bmc-gateway is ready"
              runbook_url: docs/runbook.md#signalboxservicedown

  - name: an outbox lags only when it stays behind
    interval: 1m
    input_series:
      - { series: 'signalbox_outbox_lag_seconds{outbox="site_outbox",instance="a"}', values: 0 90 0+60x20 }
      - { series: 'signalbox_outbox_lag_seconds{outbox="site_outbox",instance="b"}', values: 0 90 0+60x20 }
    alert_rule_test:
      - { alertname: SignalboxOutboxLagging, eval_time: 7m, exp_alerts: [] }
      - alertname: SignalboxOutboxLagging
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: critical, outbox: site_outbox }
            exp_annotations:
              summary: "Messages in site_outbox are not reaching NATS"
              runbook_url: docs/runbook.md#signalboxoutboxlagging

  - name: a controller's failures count when they last
    interval: 1m
    input_series:
      - { series: "carbide_switches_object_tasks_errored_total", values: 0 5+0x60 }
      - { series: "carbide_racks_object_tasks_errored_total", values: 0+0x20 1+1x40 }
    alert_rule_test:
      - { alertname: SignalboxControllerFailing, eval_time: 20m, exp_alerts: [] }
      - alertname: SignalboxControllerFailing
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: "A controller keeps failing to load or commit objects"
              runbook_url: docs/runbook.md#signalboxcontrollerfailing

  - name: a backend that cannot be reached, for changes or for polls
    interval: 1m
    input_series:
      - { series: 'signalbox_backend_unreachable_total{backend="rms"}', values: 0+1x15 15+0x45 }
      - {
          series: 'signalbox_backend_latency_seconds_count{backend="rms",call="poll",result="error"}',
          values: 0+0x30 1+1x30,
        }
    alert_rule_test:
      - { alertname: SignalboxBackendUnreachable, eval_time: 5m, exp_alerts: [] }
      - alertname: SignalboxBackendUnreachable
        eval_time: 14m
        exp_alerts:
          - exp_labels: { severity: critical, backend: rms }
            exp_annotations:
              summary: "Work is waiting because rms does not answer"
              runbook_url: docs/runbook.md#signalboxbackendunreachable
      - { alertname: SignalboxBackendUnreachable, eval_time: 28m, exp_alerts: [] }
      - alertname: SignalboxBackendUnreachable
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: critical, backend: rms }
            exp_annotations:
              summary: "Work is waiting because rms does not answer"
              runbook_url: docs/runbook.md#signalboxbackendunreachable

  - name: a backend that becomes slow
    interval: 1m
    input_series:
      - {
          series: 'signalbox_backend_latency_seconds_bucket{backend="rms",call="poll",le="5"}',
          values: 0+10x30 300+0x30,
        }
      - { series: 'signalbox_backend_latency_seconds_bucket{backend="rms",call="poll",le="10"}', values: 0+10x60 }
      - { series: 'signalbox_backend_latency_seconds_bucket{backend="rms",call="poll",le="+Inf"}', values: 0+10x60 }
    alert_rule_test:
      - { alertname: SignalboxBackendSlow, eval_time: 30m, exp_alerts: [] }
      - alertname: SignalboxBackendSlow
        eval_time: 55m
        exp_alerts:
          - exp_labels: { severity: warning, backend: rms }
            exp_annotations:
              summary: "A tenth of the polls of rms take over 5 s"
              runbook_url: docs/runbook.md#signalboxbackendslow

  - name: the first unknown outcome is seen, and so is a later one
    interval: 1m
    input_series:
      - { series: 'signalbox_ledger_calls_total{action="restart",outcome="accepted"}', values: 0+1x90 }
      - { series: 'signalbox_ledger_calls_total{action="restart",outcome="unknown"}', values: _x10 1+0x50 2+0x30 }
    alert_rule_test:
      - { alertname: SignalboxOutcomeUnknown, eval_time: 5m, exp_alerts: [] }
      - alertname: SignalboxOutcomeUnknown
        eval_time: 12m
        exp_alerts:
          - exp_labels: { severity: warning, action: restart }
            exp_annotations:
              summary: "A restart call may or may not have reached its switch"
              runbook_url: docs/runbook.md#signalboxoutcomeunknown
      - { alertname: SignalboxOutcomeUnknown, eval_time: 50m, exp_alerts: [] }
      - alertname: SignalboxOutcomeUnknown
        eval_time: 65m
        exp_alerts:
          - exp_labels: { severity: warning, action: restart }
            exp_annotations:
              summary: "A restart call may or may not have reached its switch"
              runbook_url: docs/runbook.md#signalboxoutcomeunknown

  - name: a job that never ends
    interval: 1m
    input_series:
      - { series: "signalbox_ledger_oldest_lock_seconds", values: 13800+60x30 }
    alert_rule_test:
      - { alertname: SignalboxJobStuck, eval_time: 10m, exp_alerts: [] }
      - alertname: SignalboxJobStuck
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: "A job has held its switch for more than four hours"
              runbook_url: docs/runbook.md#signalboxjobstuck

  - name: two replicas count each switch once
    interval: 1m
    input_series:
      - { series: 'signalbox_switches_in_trouble{reason="error",instance="a"}', values: 2+0x30 }
      - { series: 'signalbox_switches_in_trouble{reason="error",instance="b"}', values: 2+0x30 }
      - { series: 'signalbox_switches_in_trouble{reason="manual",instance="a"}', values: 1+0x30 }
      - { series: 'signalbox_switches_in_trouble{reason="manual",instance="b"}', values: 1+0x30 }
      - { series: 'signalbox_switches_in_trouble{reason="bmc",instance="a"}', values: 3+0x30 }
      - { series: 'signalbox_switches_in_trouble{reason="overdue",instance="a"}', values: 5+0x30 }
      - { series: 'signalbox_switches_in_trouble{reason="unreachable",instance="a"}', values: 6+0x30 }
      - { series: 'signalbox_racks_in_trouble{reason="error",instance="a"}', values: 1+0x30 }
    alert_rule_test:
      - { alertname: SignalboxSwitchesInError, eval_time: 4m, exp_alerts: [] }
      - alertname: SignalboxSwitchesInError
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: "Switches in Error: 2"
              runbook_url: docs/runbook.md#signalboxswitchesinerror
      - { alertname: SignalboxSwitchesUnreachable, eval_time: 14m, exp_alerts: [] }
      - alertname: SignalboxSwitchesUnreachable
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: "Ready switches whose BMC does not answer: 6"
              runbook_url: docs/runbook.md#signalboxswitchesunreachable
      - alertname: SignalboxSwitchesNeedOperator
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: "Switches that wait for an operator: 4"
              runbook_url: docs/runbook.md#signalboxswitchesneedoperator
      - alertname: SignalboxSwitchesOverdue
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: "Switches that have been in one state for too long: 5"
              runbook_url: docs/runbook.md#signalboxswitchesoverdue
      - alertname: SignalboxRacksInTrouble
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: "Racks whose maintenance has failed, is overdue or is held after a failover: 1"
              runbook_url: docs/runbook.md#signalboxracksintrouble

  - name: a resource alerts when its failure lasts
    interval: 1m
    input_series:
      - { series: 'signalbox_resources_in_trouble{kind="CertificateRenewal",instance="a"}', values: 2+0x30 }
      - { series: 'signalbox_resources_in_trouble{kind="CertificateRenewal",instance="b"}', values: 2+0x30 }
      - { series: 'signalbox_resources_in_trouble{kind="NvosSettings",instance="a"}', values: 1+0x5 0+0x25 }
    alert_rule_test:
      - alertname: SignalboxResourcesFailing
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: warning, kind: CertificateRenewal }
            exp_annotations:
              summary: "CertificateRenewal resources that do not hold: 2"
              runbook_url: docs/runbook.md#signalboxresourcesfailing

  - name: switches that are out of service, or are being flashed, page nobody
    interval: 1m
    input_series:
      - { series: 'carbide_switches_per_state{state="error",substate=""}', values: 2+0x30 }
      - { series: 'signalbox_switches_out_of_service{reason="paused"}', values: 2+0x30 }
      - { series: 'carbide_switches_per_state_above_sla{state="reprovisioning",substate=""}', values: 9+0x30 }
      - { series: 'signalbox_switches_in_trouble{reason="error",instance="a"}', values: 0+0x30 }
      - { series: 'signalbox_switches_in_trouble{reason="overdue",instance="a"}', values: 0+0x30 }
    alert_rule_test:
      - { alertname: SignalboxSwitchesInError, eval_time: 30m, exp_alerts: [] }
      - { alertname: SignalboxSwitchesOverdue, eval_time: 30m, exp_alerts: [] }

  - name: a certificate is expiring from 30 days before its end, until every replica has the renewal
    interval: 1m
    input_series:
      # It ends 30 days and 10 minutes from now.
      - {
          series: 'signalbox_certificate_expiry_timestamp_seconds{use="api",source="tls.crt",instance="a"}',
          values: 2592600+0x16 63072000+0x30,
        }
      - {
          series: 'signalbox_certificate_expiry_timestamp_seconds{use="api",source="tls.crt",instance="b"}',
          values: 2592600+0x25 63072000+0x30,
        }
      - {
          series: 'signalbox_certificate_start_timestamp_seconds{use="api",source="tls.crt",instance="a"}',
          values: -60000000+0x16 0+0x30,
        }
      - {
          series: 'signalbox_certificate_start_timestamp_seconds{use="api",source="tls.crt",instance="b"}',
          values: -60000000+0x25 0+0x30,
        }
    alert_rule_test:
      - { alertname: SignalboxCertificateExpiring, eval_time: 15m, exp_alerts: [] }
      - alertname: SignalboxCertificateExpiring
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, use: api, source: tls.crt }
            exp_annotations:
              summary: "The api certificate tls.crt expires in 29d 23h 50m 0s"
              runbook_url: docs/runbook.md#signalboxcertificateexpiring
      - { alertname: SignalboxCertificateExpired, eval_time: 20m, exp_alerts: [] }
      - { alertname: SignalboxCertificateExpiring, eval_time: 27m, exp_alerts: [] }

  - name: a certificate of one hour is expiring only in its last fifth, and then has expired
    interval: 1m
    input_series:
      - {
          series: 'signalbox_certificate_expiry_timestamp_seconds{use="nats",source="nats:4222",instance="a"}',
          values: 3600+0x70,
        }
      - {
          series: 'signalbox_certificate_start_timestamp_seconds{use="nats",source="nats:4222",instance="a"}',
          values: 0+0x70,
        }
    alert_rule_test:
      - { alertname: SignalboxCertificateExpiring, eval_time: 50m, exp_alerts: [] }
      - alertname: SignalboxCertificateExpiring
        eval_time: 55m
        exp_alerts:
          - exp_labels: { severity: warning, use: nats, source: "nats:4222" }
            exp_annotations:
              summary: "The nats certificate nats:4222 expires in 5m 0s"
              runbook_url: docs/runbook.md#signalboxcertificateexpiring
      - { alertname: SignalboxCertificateExpired, eval_time: 59m, exp_alerts: [] }
      - { alertname: SignalboxCertificateExpiring, eval_time: 61m, exp_alerts: [] }
      - alertname: SignalboxCertificateExpired
        eval_time: 61m
        exp_alerts:
          - exp_labels: { severity: critical, use: nats, source: "nats:4222" }
            exp_annotations:
              summary: "The nats certificate nats:4222 has expired"
              runbook_url: docs/runbook.md#signalboxcertificateexpired

  - name: a file is refused only when it stays unusable
    interval: 1m
    input_series:
      - {
          series: 'signalbox_certificate_file_refused{use="rms",source="tls.crt",instance="a"}',
          values: 0 1 1 0 1+0x20,
        }
      - { series: 'signalbox_certificate_file_refused{use="rms",source="tls.crt",instance="b"}', values: 0+0x24 }
    alert_rule_test:
      - { alertname: SignalboxCertificateRefused, eval_time: 13m, exp_alerts: [] }
      - alertname: SignalboxCertificateRefused
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, use: rms, source: tls.crt }
            exp_annotations:
              summary: "The rms certificate tls.crt has changed into one that cannot be used"
              runbook_url: docs/runbook.md#signalboxcertificaterefused
