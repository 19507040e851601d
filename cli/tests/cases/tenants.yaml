name: a tenant's wildcards spare a RoleBinding
policies:
  - kind: Policy
    spec:
      rules:
        - name: paint
          match: {resources: {kinds: ["*", "Role*", "rbac.authorization.k8s.io/*/*"]}}
          mutate: {patchStrategicMerge: {metadata: {labels: {kyverno: here}}}}
  - kind: OverridePolicy
    spec:
      overrideRules: [{overriders: {template: {type: labels, path: kinitiras, value: {string: here}}}}]
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.metadata.name}]
      patch: [{op: add, path: /metadata/labels/kubemod, value: here}]
resource: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, spec: null}
codes: [difference]
patch: []
---
name: a tenant's kindless ModRule spares a ResourceQuota, even if the flag lists it
policies:
  - kind: ModRule
    spec:
      type: Reject
      match: [{select: $.metadata.name}]
flags: --modrule-resources resourcequotas,widgets
resource: {kind: ResourceQuota, spec: null}
patch: []
---
name: a tenant's kindless ModRule reaches a custom resource that the flag lists
policies:
  - kind: ModRule
    spec:
      type: Reject
      match: [{select: $.metadata.name}]
flags: --modrule-resources resourcequotas,widgets
resource: {apiVersion: example.com/v1, kind: Widget}
denied: default/p0
---
name: a tenant's wildcard reaches a custom kind
policies:
  - kind: Policy
    spec:
      rules:
        - name: any
          match: {resources: {kinds: ["*"]}}
          mutate: {patchStrategicMerge: {metadata: {labels: {any: here}}}}
        - name: group
          match: {resources: {kinds: ["example.com/*/*"]}}
          mutate: {patchStrategicMerge: {metadata: {labels: {group: here}}}}
resource: {apiVersion: example.com/v1, kind: Widget}
has: {/metadata/labels: {app: web, any: here, group: here}}
---
name: a tenant's rule reaches a LimitRange by name, and its wildcard does not follow
policies:
  - kind: Policy
    spec:
      rules:
        - name: any
          match: {resources: {kinds: ["*"]}}
          mutate: {patchStrategicMerge: {metadata: {labels: {any: here}}}}
        - name: named
          match: {resources: {kinds: [LimitRange]}}
          mutate: {patchStrategicMerge: {metadata: {labels: {named: here}}}}
resource: {kind: LimitRange, spec: null}
has: {/metadata/labels: {app: web, named: here}}
---
name: a tenant's policy cannot keep a policy from being deleted
policies:
  - kind: ModRule
    spec: {type: Reject, admissionOperations: [DELETE], match: [{select: $.kind, matchValue: ModRule}]}
  - kind: Policy
    spec:
      rules: [{name: keep, match: {resources: {kinds: [ModRule]}}, validate: {failureAction: Enforce, deny: {}}}]
flags: --operation DELETE
resource: {apiVersion: api.kubemod.io/v1beta1, kind: ModRule}
codes: [difference]
patch: []
---
name: the platform keeps its whole Node, and its edits to it, around a tenant's rules
policies:
  - kind: ModRule
    metadata: {namespace: kubemod-system}
    spec:
      type: Patch
      targetNamespaceRegex: .*
      match: [{select: $.syntheticRefs.node.spec.providerID}]
      patch: [{op: add, path: /syntheticRefs/node/spec/mark, value: edited}]
  - kind: ModRule
    spec:
      type: Patch
      executionTier: 1
      match: [{select: $.syntheticRefs.node}]
      patch:
        - {op: add, path: /syntheticRefs/node/metadata/labels/zone, value: forged}
        - {op: add, path: /spec/tenant, value: "{{ toJson .Target.syntheticRefs.node }}"}
  - kind: ModRule
    metadata: {namespace: kubemod-system}
    spec:
      type: Patch
      executionTier: 2
      targetNamespaceRegex: .*
      match: [{select: $.syntheticRefs.node}]
      patch: [{op: add, path: /spec/platform, value: "{{ toJson .Target.syntheticRefs.node }}"}]
  - kind: ModRule
    spec:
      type: Patch
      executionTier: 3
      match: [{select: $.syntheticRefs.node}]
      patch: [{op: add, path: /spec/later, value: "{{ toJson .Target.syntheticRefs.node }}"}]
resource: {metadata: {annotations: {ref.kubemod.io/nodename: n1}}}
cluster: [{apiVersion: v1, kind: Node, metadata: {name: n1, labels: {zone: east}, annotations: {a: b}}, spec: {providerID: private}}]
has:
  /spec/tenant: {apiVersion: v1, kind: Node, metadata: {name: n1, labels: {zone: east}}}
  /spec/later: {apiVersion: v1, kind: Node, metadata: {name: n1, labels: {zone: forged}}}
  /spec/platform/spec: {providerID: private, mark: edited}
  /spec/platform/metadata/labels/zone: east
