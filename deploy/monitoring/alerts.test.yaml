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

  - name: a leak pages at once, and names its switch and rack
    interval: 1m
    input_series:
      - series: 'signalbox_switch_attention_since_seconds{switch="sw-3",switch_id="sw100a",rack="rack-01",reason="leak",code="c",suppressed="false",instance="a"}'
        values: 1+0x30
      - series: 'signalbox_switch_attention_since_seconds{switch="sw-3",switch_id="sw100a",rack="rack-01",reason="leak",code="c",suppressed="false",instance="b"}'
        values: 1+0x30
    alert_rule_test:
      - alertname: SignalboxSwitchLeaking
        eval_time: 0m
        exp_alerts:
          - exp_labels: { severity: critical, switch: sw-3, switch_id: sw100a, rack: rack-01, reason: leak }
            exp_annotations:
              summary: "sw-3 in rack-01 reports a leak"
              runbook_url: docs/runbook.md#signalboxswitchleaking

  - name: a leak pages at once, and names its rack
    interval: 1m
    input_series:
      - series: 'signalbox_rack_attention_since_seconds{rack="rack-01",reason="leak",code="c",suppressed="false",instance="a"}'
        values: 1+0x30
      - series: 'signalbox_rack_attention_since_seconds{rack="rack-01",reason="leak",code="c",suppressed="false",instance="b"}'
        values: 1+0x30
    alert_rule_test:
      - alertname: SignalboxRackLeaking
        eval_time: 0m
        exp_alerts:
          - exp_labels: { severity: critical, rack: rack-01, reason: leak }
            exp_annotations:
              summary: "The rack rack-01 reports a leak"
              runbook_url: docs/runbook.md#signalboxrackleaking

  - name: SignalboxSwitchesInError names the switch and its rack once for two replicas, and leaves out one that is suppressed
    interval: 1m
    input_series:
      - series: 'signalbox_switch_attention_since_seconds{switch="sw-3",switch_id="sw100a",rack="rack-01",reason="error",code="c",suppressed="false",instance="a"}'
        values: 1+0x30
      - series: 'signalbox_switch_attention_since_seconds{switch="sw-3",switch_id="sw100a",rack="rack-01",reason="error",code="c",suppressed="false",instance="b"}'
        values: 1+0x30
      - series: 'signalbox_switch_attention_since_seconds{switch="sw-4",switch_id="sw100b",rack="rack-02",reason="error",code="c",suppressed="true",instance="a"}'
        values: 1+0x30
    alert_rule_test:
      - { alertname: SignalboxSwitchesInError, eval_time: 4m, exp_alerts: [] }
      - alertname: SignalboxSwitchesInError
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical, switch: sw-3, switch_id: sw100a, rack: rack-01, reason: error }
            exp_annotations:
              summary: "sw-3 in rack-01 is in Error"
              runbook_url: docs/runbook.md#signalboxswitchesinerror

  - name: SignalboxSwitchesUnreachable names the switch and its rack once for two replicas, and leaves out one that is suppressed
    interval: 1m
    input_series:
      - series: 'signalbox_switch_attention_since_seconds{switch="sw-3",switch_id="sw100a",rack="rack-01",reason="unreachable",code="c",suppressed="false",instance="a"}'
        values: 1+0x30
      - series: 'signalbox_switch_attention_since_seconds{switch="sw-3",switch_id="sw100a",rack="rack-01",reason="unreachable",code="c",suppressed="false",instance="b"}'
        values: 1+0x30
      - series: 'signalbox_switch_attention_since_seconds{switch="sw-4",switch_id="sw100b",rack="rack-02",reason="unreachable",code="c",suppressed="true",instance="a"}'
        values: 1+0x30
    alert_rule_test:
      - { alertname: SignalboxSwitchesUnreachable, eval_time: 14m, exp_alerts: [] }
      - alertname: SignalboxSwitchesUnreachable
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: critical, switch: sw-3, switch_id: sw100a, rack: rack-01, reason: unreachable }
            exp_annotations:
              summary: "The BMC of sw-3 in rack-01 does not answer"
              runbook_url: docs/runbook.md#signalboxswitchesunreachable

  - name: SignalboxSwitchesPowerLost names the switch and its rack once for two replicas, and leaves out one that is suppressed
    interval: 1m
    input_series:
      - series: 'signalbox_switch_attention_since_seconds{switch="sw-3",switch_id="sw100a",rack="rack-01",reason="power_lost",code="c",suppressed="false",instance="a"}'
        values: 1+0x30
      - series: 'signalbox_switch_attention_since_seconds{switch="sw-3",switch_id="sw100a",rack="rack-01",reason="power_lost",code="c",suppressed="false",instance="b"}'
        values: 1+0x30
      - series: 'signalbox_switch_attention_since_seconds{switch="sw-4",switch_id="sw100b",rack="rack-02",reason="power_lost",code="c",suppressed="true",instance="a"}'
        values: 1+0x30
    alert_rule_test:
      - { alertname: SignalboxSwitchesPowerLost, eval_time: 1m, exp_alerts: [] }
      - alertname: SignalboxSwitchesPowerLost
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: critical, switch: sw-3, switch_id: sw100a, rack: rack-01, reason: power_lost }
            exp_annotations:
              summary: "sw-3 in rack-01 is off, and nobody asked for that"
              runbook_url: docs/runbook.md#signalboxswitchespowerlost

  - name: SignalboxSwitchesUnhealthy names the switch and its rack once for two replicas, and leaves out one that is suppressed
    interval: 1m
    input_series:
      - series: 'signalbox_switch_attention_since_seconds{switch="sw-3",switch_id="sw100a",rack="rack-01",reason="health",code="c",suppressed="false",instance="a"}'
        values: 1+0x30
      - series: 'signalbox_switch_attention_since_seconds{switch="sw-3",switch_id="sw100a",rack="rack-01",reason="health",code="c",suppressed="false",instance="b"}'
        values: 1+0x30
      - series: 'signalbox_switch_attention_since_seconds{switch="sw-4",switch_id="sw100b",rack="rack-02",reason="health",code="c",suppressed="true",instance="a"}'
        values: 1+0x30
    alert_rule_test:
      - { alertname: SignalboxSwitchesUnhealthy, eval_time: 4m, exp_alerts: [] }
      - alertname: SignalboxSwitchesUnhealthy
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: warning, switch: sw-3, switch_id: sw100a, rack: rack-01, reason: health }
            exp_annotations:
              summary: "sw-3 in rack-01 has a health alert"
              runbook_url: docs/runbook.md#signalboxswitchesunhealthy

  - name: SignalboxSwitchesNeedOperator names the switch and its rack once for two replicas, and leaves out one that is suppressed
    interval: 1m
    input_series:
      - series: 'signalbox_switch_attention_since_seconds{switch="sw-3",switch_id="sw100a",rack="rack-01",reason="wrong_serial",code="c",suppressed="false",instance="a"}'
        values: 1+0x30
      - series: 'signalbox_switch_attention_since_seconds{switch="sw-3",switch_id="sw100a",rack="rack-01",reason="wrong_serial",code="c",suppressed="false",instance="b"}'
        values: 1+0x30
      - series: 'signalbox_switch_attention_since_seconds{switch="sw-4",switch_id="sw100b",rack="rack-02",reason="wrong_serial",code="c",suppressed="true",instance="a"}'
        values: 1+0x30
    alert_rule_test:
      - { alertname: SignalboxSwitchesNeedOperator, eval_time: 14m, exp_alerts: [] }
      - alertname: SignalboxSwitchesNeedOperator
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: warning, switch: sw-3, switch_id: sw100a, rack: rack-01, reason: wrong_serial }
            exp_annotations:
              summary: "sw-3 in rack-01 waits for an operator: wrong_serial"
              runbook_url: docs/runbook.md#signalboxswitchesneedoperator

  - name: SignalboxRotationFailing names the switch, and outwaits a failure that the next attempt cures
    interval: 1m
    input_series:
      - series: 'signalbox_switch_attention_since_seconds{switch="sw-3",switch_id="sw100a",rack="rack-01",reason="rotation",code="passwordUncertain",suppressed="false",instance="a"}'
        values: 1+0x30
      - series: 'signalbox_switch_attention_since_seconds{switch="sw-4",switch_id="sw100b",rack="rack-02",reason="rotation",code="rotationFailing",suppressed="false",instance="a"}'
        values: 1+0x3 stale
    alert_rule_test:
      - alertname: SignalboxRotationFailing
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: warning, switch: sw-3, switch_id: sw100a, rack: rack-01, code: passwordUncertain }
            exp_annotations:
              summary: "sw-3 in rack-01 does not take its new password: passwordUncertain"
              runbook_url: docs/runbook.md#signalboxrotationfailing

  - name: SignalboxRotationStalled is for a rotation that stands still, and not for one that is slow
    interval: 1m
    input_series:
      - { series: 'signalbox_passwords{family="bmc",standing="pending"}', values: 9+0x90 }
      - { series: 'signalbox_passwords{family="bmc",standing="converged"}', values: 1+0x90 }
      - { series: 'signalbox_passwords{family="nvos",standing="pending"}', values: 900-1x90 }
      - { series: 'signalbox_passwords{family="nvos",standing="converged"}', values: 0+1x90 }
    alert_rule_test:
      - { alertname: SignalboxRotationStalled, eval_time: 59m, exp_alerts: [] }
      - alertname: SignalboxRotationStalled
        eval_time: 62m
        exp_alerts:
          - exp_labels: { severity: warning, family: bmc }
            exp_annotations:
              summary: "9 switches lack the newest bmc password, and the rotation stands still"
              runbook_url: docs/runbook.md#signalboxrotationstalled

  - name: SignalboxSwitchesOverdue names the switch and its rack once for two replicas, and leaves out one that is suppressed
    interval: 1m
    input_series:
      - series: 'signalbox_switch_attention_since_seconds{switch="sw-3",switch_id="sw100a",rack="rack-01",reason="backend",code="c",suppressed="false",instance="a"}'
        values: 1+0x30
      - series: 'signalbox_switch_attention_since_seconds{switch="sw-3",switch_id="sw100a",rack="rack-01",reason="backend",code="c",suppressed="false",instance="b"}'
        values: 1+0x30
      - series: 'signalbox_switch_attention_since_seconds{switch="sw-4",switch_id="sw100b",rack="rack-02",reason="backend",code="c",suppressed="true",instance="a"}'
        values: 1+0x30
    alert_rule_test:
      - { alertname: SignalboxSwitchesOverdue, eval_time: 14m, exp_alerts: [] }
      - alertname: SignalboxSwitchesOverdue
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: warning, switch: sw-3, switch_id: sw100a, rack: rack-01, reason: backend }
            exp_annotations:
              summary: "sw-3 in rack-01 is not making progress: backend"
              runbook_url: docs/runbook.md#signalboxswitchesoverdue

  - name: SignalboxRacksInTrouble names the rack once for two replicas, and leaves out one that is suppressed
    interval: 1m
    input_series:
      - series: 'signalbox_rack_attention_since_seconds{rack="rack-01",reason="error",code="c",suppressed="false",instance="a"}'
        values: 1+0x30
      - series: 'signalbox_rack_attention_since_seconds{rack="rack-01",reason="error",code="c",suppressed="false",instance="b"}'
        values: 1+0x30
      - series: 'signalbox_rack_attention_since_seconds{rack="rack-02",reason="error",code="c",suppressed="true",instance="a"}'
        values: 1+0x30
      - series: 'signalbox_rack_attention_since_seconds{rack="rack-03",reason="error",code="switchUnusable",suppressed="false",instance="a"}'
        values: 1+0x30
    alert_rule_test:
      - { alertname: SignalboxRacksInTrouble, eval_time: 4m, exp_alerts: [] }
      - alertname: SignalboxRacksInTrouble
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical, rack: rack-01, reason: error }
            exp_annotations:
              summary: "The rack rack-01 cannot go on: error"
              runbook_url: docs/runbook.md#signalboxracksintrouble

  - name: SignalboxRacksNeedOperator names the rack once for two replicas, and leaves out one that is suppressed
    interval: 1m
    input_series:
      - series: 'signalbox_rack_attention_since_seconds{rack="rack-01",reason="missing",code="c",suppressed="false",instance="a"}'
        values: 1+0x30
      - series: 'signalbox_rack_attention_since_seconds{rack="rack-01",reason="missing",code="c",suppressed="false",instance="b"}'
        values: 1+0x30
      - series: 'signalbox_rack_attention_since_seconds{rack="rack-02",reason="missing",code="c",suppressed="true",instance="a"}'
        values: 1+0x30
    alert_rule_test:
      - { alertname: SignalboxRacksNeedOperator, eval_time: 14m, exp_alerts: [] }
      - alertname: SignalboxRacksNeedOperator
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: warning, rack: rack-01, reason: missing }
            exp_annotations:
              summary: "The rack rack-01 waits for an operator: missing"
              runbook_url: docs/runbook.md#signalboxracksneedoperator

  - name: SignalboxRackLeftPaused names the rack once for two replicas, and leaves out one that is suppressed
    interval: 1m
    input_series:
      - series: 'signalbox_rack_attention_since_seconds{rack="rack-01",reason="paused",code="c",suppressed="false",instance="a"}'
        values: -85800+0x30
      - series: 'signalbox_rack_attention_since_seconds{rack="rack-01",reason="paused",code="c",suppressed="false",instance="b"}'
        values: -85800+0x30
      - series: 'signalbox_rack_attention_since_seconds{rack="rack-02",reason="paused",code="c",suppressed="true",instance="a"}'
        values: -85800+0x30
    alert_rule_test:
      - { alertname: SignalboxRackLeftPaused, eval_time: 9m, exp_alerts: [] }
      - alertname: SignalboxRackLeftPaused
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: info, rack: rack-01, reason: paused }
            exp_annotations:
              summary: "The rack rack-01 has been paused for over a day"
              runbook_url: docs/runbook.md#signalboxrackleftpaused

  - name: SignalboxResourcesFailing names the switch and its rack once for two replicas, and leaves out one that is suppressed
    interval: 1m
    input_series:
      - series: 'signalbox_switch_attention_since_seconds{switch="sw-3",switch_id="sw100a",rack="rack-01",reason="resources",code="c",suppressed="false",instance="a"}'
        values: 1+0x30
      - series: 'signalbox_switch_attention_since_seconds{switch="sw-3",switch_id="sw100a",rack="rack-01",reason="resources",code="c",suppressed="false",instance="b"}'
        values: 1+0x30
      - series: 'signalbox_switch_attention_since_seconds{switch="sw-4",switch_id="sw100b",rack="rack-02",reason="resources",code="c",suppressed="true",instance="a"}'
        values: 1+0x30
    alert_rule_test:
      - { alertname: SignalboxResourcesFailing, eval_time: 14m, exp_alerts: [] }
      - alertname: SignalboxResourcesFailing
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: warning, switch: sw-3, switch_id: sw100a, rack: rack-01, reason: resources }
            exp_annotations:
              summary: "A configuration resource of sw-3 in rack-01 does not hold"
              runbook_url: docs/runbook.md#signalboxresourcesfailing

  - name: those past the cap on series still raise an alert
    interval: 1m
    input_series:
      - { series: 'signalbox_switches_in_trouble_unnamed{reason="error",instance="a"}', values: 9508+0x30 }
      - { series: 'signalbox_switches_in_trouble_unnamed{reason="doubt",instance="a"}', values: 0+0x30 }
      - { series: 'signalbox_racks_in_trouble_unnamed{reason="paused",instance="a"}', values: 600+0x30 }
    alert_rule_test:
      - alertname: SignalboxTooManyToName
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical, reason: error }
            exp_annotations:
              summary: "9508 more switches or racks need a person than alerts can name: error"
              runbook_url: docs/runbook.md#signalboxtoomanytoname

  - name: a part of the site alerts when its failure lasts
    interval: 1m
    input_series:
      - { series: 'signalbox_site_attention{reason="dependency",part="vault"}', values: 1+0x30 }
      - { series: 'signalbox_site_attention{reason="controller_stopped",part="site-explorer"}', values: 1 1 0+0x28 }
    alert_rule_test:
      - alertname: SignalboxSiteNeedsOperator
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical, reason: dependency, part: vault }
            exp_annotations:
              summary: "vault is not doing its work: dependency"
              runbook_url: docs/runbook.md#signalboxsiteneedsoperator

  - name: a stopped rollout alerts until somebody has dealt with it
    interval: 1m
    input_series:
      - { series: signalbox_rollouts_stopped, values: 1+0x9 0+0x9 }
    alert_rule_test:
      - alertname: SignalboxRolloutStopped
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: "A rollout has stopped, and waits for a person"
              runbook_url: docs/runbook.md#signalboxrolloutstopped
      - { alertname: SignalboxRolloutStopped, eval_time: 12m, exp_alerts: [] }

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
