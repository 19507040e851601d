# Marks database Pods, and then gives each one so marked a backup label unless it has one.
# The second rule matches on what the first has written.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: back-up-databases
spec:
  rules:
    - name: mark
      match:
        any:
          - resources: {kinds: [Pod]}
      mutate:
        patchStrategicMerge:
          metadata:
            labels: {type: database}
          spec:
            (containers):
              - (image): "*cassandra* | *mongo*"
    - name: back-up
      match:
        any:
          - resources:
              kinds: [Pod]
              selector:
                matchLabels: {type: database}
      mutate:
        patchStrategicMerge:
          metadata:
            labels:
              +(backup-needed): "yes"
