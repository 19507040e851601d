# Restarts the Deployments whose label names a ConfigMap, when that ConfigMap changes.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: restart-on-change
spec:
  rules:
    - name: restart
      match:
        any:
          - resources: {kinds: [ConfigMap], operations: [UPDATE]}
      preconditions:
        all:
          - {key: "{{ request.object.data || `{}` }}", operator: NotEquals, value: "{{ request.oldObject.data || `{}` }}"}
      mutate:
        targets:
          - apiVersion: apps/v1
            kind: Deployment
            namespace: "{{ request.namespace }}"
            preconditions:
              all:
                - key: "{{ target.metadata.labels.\"example.com/config\" || '' }}"
                  operator: Equals
                  value: "{{ request.name }}"
        patchStrategicMerge:
          spec:
            template:
              metadata:
                annotations: {example.com/config-version: "{{ request.object.metadata.resourceVersion }}"}
