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
      - alert: SignalboxSwitchLeaking
        expr: max by (switch, switch_id, rack, reason) (signalbox_switch_attention_since_seconds{reason="leak"})
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.switch }}{{ with $labels.rack }} in {{ . }}{{ end }} reports a leak"
          runbook_url: docs/runbook.md#signalboxswitchleaking
      - alert: SignalboxRackLeaking
        expr: max by (rack, reason) (signalbox_rack_attention_since_seconds{reason="leak"})
        labels: { severity: critical }
        annotations:
          summary: "The rack {{ $labels.rack }} reports a leak"
          runbook_url: docs/runbook.md#signalboxrackleaking
      - alert: SignalboxSwitchesInError
        expr: max by (switch, switch_id, rack, reason) (signalbox_switch_attention_since_seconds{reason="error",suppressed="false"})
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.switch }}{{ with $labels.rack }} in {{ . }}{{ end }} is in Error"
          runbook_url: docs/runbook.md#signalboxswitchesinerror
      - alert: SignalboxSwitchesUnreachable
        expr: max by (switch, switch_id, rack, reason) (signalbox_switch_attention_since_seconds{reason="unreachable",suppressed="false"})
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: "The BMC of {{ $labels.switch }}{{ with $labels.rack }} in {{ . }}{{ end }} does not answer"
          runbook_url: docs/runbook.md#signalboxswitchesunreachable
      - alert: SignalboxSwitchesPowerLost
        expr: max by (switch, switch_id, rack, reason) (signalbox_switch_attention_since_seconds{reason="power_lost",suppressed="false"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.switch }}{{ with $labels.rack }} in {{ . }}{{ end }} is off, and nobody asked for that"
          runbook_url: docs/runbook.md#signalboxswitchespowerlost
      - alert: SignalboxSwitchesUnhealthy
        expr: max by (switch, switch_id, rack, reason) (signalbox_switch_attention_since_seconds{reason="health",suppressed="false"})
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.switch }}{{ with $labels.rack }} in {{ . }}{{ end }} has a health alert"
          runbook_url: docs/runbook.md#signalboxswitchesunhealthy
      - alert: SignalboxSwitchesNeedOperator
        # Every cause that has no alert of its own.
        expr: max by (switch, switch_id, rack, reason) (signalbox_switch_attention_since_seconds{reason!~"leak|error|unreachable|power_lost|health|overdue|backend|resources|rotation",suppressed="false"})
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.switch }}{{ with $labels.rack }} in {{ . }}{{ end }} waits for an operator: {{ $labels.reason }}"
          runbook_url: docs/runbook.md#signalboxswitchesneedoperator
      - alert: SignalboxRotationFailing
        expr: max by (switch, switch_id, rack, code) (signalbox_switch_attention_since_seconds{reason="rotation",suppressed="false"})
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.switch }}{{ with $labels.rack }} in {{ . }}{{ end }} does not take its new password: {{ $labels.code }}"
          runbook_url: docs/runbook.md#signalboxrotationfailing
      - alert: SignalboxRotationStalled
        # A large site takes long, so only a rotation that stands still counts.
        expr: |
          max by (family) (signalbox_passwords{standing="pending"}) > 0
          and max by (family) (changes(signalbox_passwords{standing="converged"}[1h])) == 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} switches lack the newest {{ $labels.family }} password, and the rotation stands still"
          runbook_url: docs/runbook.md#signalboxrotationstalled
      - alert: SignalboxSwitchesOverdue
        expr: max by (switch, switch_id, rack, reason) (signalbox_switch_attention_since_seconds{reason=~"overdue|backend",suppressed="false"})
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.switch }}{{ with $labels.rack }} in {{ . }}{{ end }} is not making progress: {{ $labels.reason }}"
          runbook_url: docs/runbook.md#signalboxswitchesoverdue
      - alert: SignalboxRacksInTrouble
        # A switch that holds up its rack has an alert of its own, unless it is out of service on purpose.
        expr: max by (rack, reason) (signalbox_rack_attention_since_seconds{reason=~"error|overdue|unknown_state|may_repeat",code!="switchUnusable",suppressed="false"})
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "The rack {{ $labels.rack }} cannot go on: {{ $labels.reason }}"
          runbook_url: docs/runbook.md#signalboxracksintrouble
      - alert: SignalboxRacksNeedOperator
        # Mere drift from a policy is left out: a policy that reports on the next release would raise it for every rack.
        expr: max by (rack, reason) (signalbox_rack_attention_since_seconds{reason!~"leak|error|overdue|unknown_state|may_repeat|paused|switch_unusable",code!="drift",suppressed="false"})
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The rack {{ $labels.rack }} waits for an operator: {{ $labels.reason }}"
          runbook_url: docs/runbook.md#signalboxracksneedoperator
      - alert: SignalboxRackLeftPaused
        expr: time() - max by (rack, reason) (signalbox_rack_attention_since_seconds{reason="paused",suppressed="false"}) > 86400
        labels: { severity: info }
        annotations:
          summary: "The rack {{ $labels.rack }} has been paused for over a day"
          runbook_url: docs/runbook.md#signalboxrackleftpaused
      - alert: SignalboxResourcesFailing
        expr: max by (switch, switch_id, rack, reason) (signalbox_switch_attention_since_seconds{reason="resources",suppressed="false"})
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "A configuration resource of {{ $labels.switch }}{{ with $labels.rack }} in {{ . }}{{ end }} does not hold"
          runbook_url: docs/runbook.md#signalboxresourcesfailing
      - alert: SignalboxTooManyToName
        expr: |
          max by (reason) (signalbox_switches_in_trouble_unnamed) > 0
          or max by (reason) (signalbox_racks_in_trouble_unnamed{reason!~"paused|switch_unusable"}) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value }} more switches or racks need a person than alerts can name: {{ $labels.reason }}"
          runbook_url: docs/runbook.md#signalboxtoomanytoname
      - alert: SignalboxSiteNeedsOperator
        expr: max by (reason, part) (signalbox_site_attention) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.part }} is not doing its work: {{ $labels.reason }}"
          runbook_url: docs/runbook.md#signalboxsiteneedsoperator
      - alert: SignalboxRolloutStopped
        expr: max(signalbox_rollouts_stopped) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "A rollout has stopped, and waits for a person"
          runbook_url: docs/runbook.md#signalboxrolloutstopped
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
