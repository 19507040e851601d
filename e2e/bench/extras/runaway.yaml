# Each compares every item of a ConfigMap's list with every other, and so runs to its budget.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: runaway, namespace: shop}
spec:
  type: Patch
  match: [{select: $.kind, matchValue: ConfigMap}]
  patch:
    - op: add
      path: /data/pairs
      value: |-
        {{- $items := splitList "," .Target.data.items }}
        {{- range $a := $items }}{{ range $b := $items }}{{ if ne $a $b }}x{{ end }}{{ end }}{{ end }}
---
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterOverridePolicy
metadata: {name: runaway}
spec:
  resourceSelectors: [{apiVersion: v1, kind: ConfigMap}]
  overrideRules:
    - targetOperations: [CREATE]
      overriders:
        cue: |-
          import "strings"
          object: _ @tag(object)
          _items: strings.Split(object.data.items, ",")
          patches: [for a in _items for b in _items if a != b {op: "add", path: "/data/pairs", value: "x"}]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: runaway}
spec:
  background: false
  rules:
    - name: pairs
      match: {any: [{resources: {kinds: [ConfigMap]}}]}
      mutate:
        foreach:
          - list: split(request.object.data.items, ',')
            foreach:
              - list: split(request.object.data.items, ',')
                preconditions: {all: [{key: "{{ element0 }}", operator: NotEquals, value: "{{ element1 }}"}]}
                patchStrategicMerge: {data: {pairs: x}}
---
apiVersion: policies.kyverno.io/v1
kind: MutatingPolicy
metadata: {name: runaway}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE]}]
  variables: [{name: items, expression: "object.data.items.split(',')"}]
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: |-
          variables.items.map(a, variables.items.all(b, a + b != ''), JSONPatch{op: 'add', path: '/data/pairs', value: 'x'})
