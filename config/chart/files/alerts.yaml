# Prometheus rules, for a scrape job named `stile`.
groups:
  - name: stile
    rules:
      - alert: StileDown
        expr: absent(up{job="stile"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica of Stile is up. Writes that fail-closed policies cover are refused, and other policies are skipped.
      - alert: StileHasNoLeader
        expr: max(stile_leader{job="stile"}) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No replica holds the Lease, so new policies are not registered and certificates are not renewed.
      - alert: StileNotRegistered
        expr: stile_registered{job="stile"} == 0 and stile_leader{job="stile"} == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A webhook configuration is missing or cannot be written, so policies may not be enforced.
      - alert: StileWatchStale
        expr: time() - stile_watch_last_contact_timestamp_seconds{job="stile"} > 180
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has lost its watch on {{ $labels.policy_kind }}, and may serve old policies."
      - alert: StileReplicasDisagree
        expr: count(count_values("hash", stile_policy_set_hash{job="stile"})) > 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The replicas serve different policies.
      - alert: StileInvalidPolicies
        expr: max by (policy_kind) (stile_policies{job="stile", state="invalid"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A {{ $labels.policy_kind }} is invalid. Its Ready condition says why, and whether it refuses what it selects."
      - alert: StileOnlyShadows
        expr: max by (dialect) (stile_dialect_shadowed{job="stile"}) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Stile only shadows the policies of {{ $labels.dialect }}, and enforces none of them, while that engine has a webhook configuration."
      - alert: StileRunsRulesTwice
        expr: max by (dialect) (stile_other_engine{job="stile"} - stile_dialect_shadowed{job="stile"}) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Stile enforces the policies of {{ $labels.dialect }}, and that engine has a webhook configuration too, so each rule may run twice."
      - alert: StileRuleErrors
        expr: sum by (policy_kind) (rate(stile_rule_errors_total{job="stile"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Rules of a {{ $labels.policy_kind }} keep failing, so requests are denied or skip them. The log names the policy."
      - alert: StileRequestsUnanswered
        expr: sum by (stage) (increase(stile_admission_requests_total{job="stile", result="unanswered"}[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Calls in the {{ $labels.stage }} stage got no answer, so policies that fail open may have been skipped. The log names the namespace and the kind."
      - alert: StileStalled
        expr: increase(stile_stalls_total{job="stile"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} was frozen, so it never saw the calls that timed out in that time. Policies that fail open may have been skipped."
      # This one comes from the API server, and so also counts the calls that reached no replica.
      - alert: StilePoliciesSkipped
        expr: sum by (name) (increase(apiserver_admission_webhook_fail_open_count{name=~".+[.]stile[.]dev"}[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "The API server admitted writes without an answer from {{ $labels.name }}."
      - alert: StileRequestsThrottled
        expr: sum(rate(stile_admission_requests_total{job="stile", result="throttled"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A namespace keeps sending more than Stile can decide in time, so its writes are told to try again. The log names it.
      - alert: StileLogLinesDropped
        expr: increase(stile_log_lines_dropped_total{job="stile"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has dropped lines of its log, because its standard error was not read."
      - alert: StileLookupErrors
        expr: sum by (source) (rate(stile_lookups_total{job="stile", result="error"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Look-ups from {{ $labels.source }} keep failing."
      - alert: StileSlow
        expr: histogram_quantile(0.99, sum by (stage, le) (rate(stile_admission_duration_seconds_bucket{job="stile"}[5m]))) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One review in a hundred takes over half a second in the {{ $labels.stage }} stage."
      - alert: StileCertificateExpiring
        expr: min by (certificate) (stile_certificate_expiry_timestamp_seconds{job="stile"}) - time() < 7 * 86400
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.certificate }} certificate expires within a week, and has not been renewed."
