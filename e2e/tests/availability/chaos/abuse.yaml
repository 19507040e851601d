# It compares every item of a list with every other, and so runs to its budget.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: runaway, namespace: abuser}
spec:
  type: Patch
  match: [{select: $.kind, matchValue: ConfigMap}, {select: $.data.items}]
  patch:
    - op: add
      path: /data/pairs
      value: |-
        {{- $items := splitList "," .Target.data.items }}
        {{- range $a := $items }}{{ range $b := $items }}{{ if ne $a $b }}x{{ end }}{{ end }}{{ end }}
---
apiVersion: kyverno.io/v1
kind: Policy
metadata: {name: no-status, namespace: abuser}
spec:
  background: false
  rules:
    - name: refuse
      match: {any: [{resources: {kinds: [ModRule/status]}}]}
      validate: {failureAction: Enforce, message: no status here, deny: {}}
