# These are for Pods, and select them by a label that the benchmark's Pod lacks.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: unselected}
spec:
  rules:
    - name: patch
      match: {any: [{resources: {kinds: [Pod], selector: {matchLabels: {tier: batch}}}}]}
      mutate:
        patchStrategicMerge: {metadata: {labels: {batch: "true"}}}
    - name: check
      match: {any: [{resources: {kinds: [Pod], selector: {matchLabels: {tier: retired}}}}]}
      validate: {failureAction: Enforce, message: this tier is retired, deny: {}}
