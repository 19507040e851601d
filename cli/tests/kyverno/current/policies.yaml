# The names sort the other way, and the second policy reads what the first writes.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: z-team}
spec:
  rules:
    - name: from-directory
      match: {any: [{resources: {kinds: [Pod], selector: {matchLabels: {app: "?*"}}}}]}
      context:
        - {name: directory, configMap: {name: teams, namespace: platform}}
      mutate:
        patchStrategicMerge:
          metadata:
            labels:
              +(team): "{{ directory.data.\"example.com/team\" || 'nobody' }}"
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: a-owner}
spec:
  rules:
    - name: from-team
      match: {any: [{resources: {kinds: [Pod], names: [web]}}]}
      mutate:
        patchStrategicMerge:
          metadata:
            annotations: {owner: "{{ request.object.metadata.labels.team }}@example.com"}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: images}
spec:
  rules:
    - name: registry
      match: {any: [{resources: {kinds: [Pod]}}]}
      validate:
        failureAction: Enforce
        message: wrong registry
        foreach:
          - list: request.object.spec.containers
            context:
              - {name: registry, apiCall: {urlPath: /api/v1/namespaces/platform/configmaps/r, jmesPath: data.host}}
            pattern: {image: "{{ registry }}/*"}
    - name: pinned
      match: {any: [{resources: {kinds: [Pod]}}]}
      validate:
        failureAction: Enforce
        message: needs a fixed tag
        pattern:
          spec:
            containers: [{image: "!*:latest"}]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: advice
  annotations: {policies.kyverno.io/scored: "false"}
spec:
  rules:
    - name: production
      match: {any: [{resources: {kinds: [Pod], namespaceSelector: {matchLabels: {stage: production}}}}]}
      validate:
        message: needs a priority
        pattern: {spec: {priorityClassName: "?*"}}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: guard}
spec:
  background: false
  rules:
    - name: frozen
      match: {any: [{resources: {kinds: [ConfigMap]}, clusterRoles: [editor]}]}
      exclude: {any: [{clusterRoles: [cluster-admin]}]}
      preconditions:
        all:
          - {key: "{{ request.operation }}", operator: NotEquals, value: CREATE}
          - {key: "{{ request.userInfo.username }}", operator: Equals, value: alice}
      validate:
        message: is frozen
        deny:
          conditions:
            any: [{key: "{{ request.oldObject.data.state }}", operator: Equals, value: frozen}]
    - name: broken
      match: {any: [{resources: {kinds: [ConfigMap], names: [fresh]}}]}
      validate:
        message: never shown
        deny:
          conditions:
            any: [{key: "{{ request.object.data.absent }}", operator: Equals, value: x}]
    - name: no-shell
      match: {any: [{resources: {kinds: [Pod/exec]}}]}
      validate: {message: no shells, deny: {}}
