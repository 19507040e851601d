apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: namespaces}
spec:
  rules:
    - name: quota
      match: {any: [{resources: {kinds: [Namespace]}}]}
      generate:
        apiVersion: v1
        kind: ResourceQuota
        name: default
        namespace: "{{ request.object.metadata.name }}"
        data: {spec: {hard: {pods: "10"}}}
    - name: not-reserved
      match: {any: [{resources: {kinds: [Namespace]}}]}
      context:
        - {name: reserved, configMap: {name: reserved, namespace: platform}}
      validate:
        message: the name is reserved
        pattern: {metadata: {name: "!{{ reserved.data.name }}"}}
---
apiVersion: policies.kyverno.io/v1alpha1
kind: GeneratingPolicy
metadata: {name: short}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [namespaces]}]
  generate: [{expression: "generator.Apply(object.metadata.name, [])"}]
