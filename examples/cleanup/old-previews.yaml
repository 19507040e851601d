# Every hour, deletes the preview namespaces that are more than three days old.
apiVersion: policies.kyverno.io/v1
kind: DeletingPolicy
metadata:
  name: old-previews
spec:
  schedule: "@hourly"
  matchConstraints:
    objectSelector: {matchLabels: {purpose: preview}}
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [namespaces]}
  conditions:
    - name: old
      expression: time.now() - timestamp(object.metadata.creationTimestamp) > duration('72h')
