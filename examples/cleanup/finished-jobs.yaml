# Every night, deletes the Jobs that completed more than a week ago, and their Pods.
apiVersion: kyverno.io/v2
kind: ClusterCleanupPolicy
metadata:
  name: finished-jobs
spec:
  schedule: "0 3 * * *"
  deletionPropagationPolicy: Background
  match:
    any:
      - resources: {kinds: [Job]}
  exclude:
    any:
      - resources: {selector: {matchLabels: {keep: "true"}}}
  conditions:
    all:
      - key: "{{ time_since('', target.status.completionTime || time_now_utc(), '') }}"
        operator: GreaterThan
        value: 168h
