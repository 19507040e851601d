# No webhook is called for these triggers or for the source, so they also change while Stile is down.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: generated}
spec:
  rules:
    - name: data
      match: &triggers
        any: [{resources: {kinds: [ServiceAccount], namespaces: [generated], selector: {matchLabels: {wanted: "yes"}}}}]
      generate:
        apiVersion: v1
        kind: ConfigMap
        namespace: generated
        name: "{{ request.object.metadata.name }}"
        synchronize: true
        data: {data: {value: "{{ request.object.metadata.labels.value }}"}}
    - name: copy
      match: *triggers
      generate:
        apiVersion: v1
        kind: Secret
        namespace: generated
        name: "{{ request.object.metadata.name }}"
        synchronize: true
        clone: {namespace: default, name: source}
    # Stile's own writes of ConfigMaps then pass through its webhook, and so can fail.
    - name: check
      match: {any: [{resources: {kinds: [ConfigMap], namespaces: [generated], operations: [CREATE, UPDATE]}}]}
      validate: {failureAction: Enforce, pattern: {data: {value: "?*"}}}
