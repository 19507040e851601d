# The Namespace and the Node that a ModRule sees under syntheticRefs.
name: a criterion and a message read the Namespace
policies:
  - kind: ModRule
    spec:
      type: Reject
      rejectMessage: '{{ .Target.syntheticRefs.namespace.metadata.annotations.why }}'
      match: [{select: $.syntheticRefs.namespace.metadata.labels.state, matchValue: frozen}]
cluster: [{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {state: frozen}, annotations: {why: an audit}}}]
denied: 'default/p0: "an audit"'
---
name: the select of an operation reads the Namespace, which is not stored
policies:
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.kind}]
      patch: [{op: add, select: '$.syntheticRefs.namespace.metadata.annotations.*', path: '/spec/own/#0', value: '{{ .SelectedItem }}'}]
cluster: [{apiVersion: v1, kind: Namespace, metadata: {name: default, annotations: {team: shop}}}]
patch: [{op: add, path: /spec/own, value: {team: shop}}]
---
name: a descent reaches the Namespace
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: $..team, matchValue: shop}]}}]
cluster: [{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {team: shop}}}]
denied: 'ModRule(s): default/p0'
---
name: the Namespace comes without its managed fields and its last-applied copy
policies:
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.kind}]
      patch:
        - {op: add, path: /spec/own, value: '{{ with .Target.syntheticRefs.namespace.metadata }}{{ list .managedFields .annotations | toJson }}{{ end }}'}
cluster:
  - apiVersion: v1
    kind: Namespace
    metadata: {name: default, managedFields: [{manager: kubectl}], annotations: {team: shop, kubectl.kubernetes.io/last-applied-configuration: '{}'}}
has: {/spec/own: [null, {team: shop}]}
---
name: an object with no namespace has empty syntheticRefs
policies:
  - kind: ModRule
    metadata: {namespace: kubemod-system}
    spec:
      type: Patch
      match: [{select: $.kind}]
      patch: [{op: add, path: /metadata/annotations/refs, value: '{{ toJson .Target.syntheticRefs | quote }}'}]
resource: {kind: PersistentVolume, spec: null}
has: {/metadata/annotations/refs: '{}'}
---
name: the platform's rule sees the whole Node that the annotation names, but for its managed fields
policies:
  - kind: ModRule
    metadata: {namespace: kubemod-system}
    spec:
      type: Patch
      targetNamespaceRegex: .*
      match: [{select: $.kind}]
      patch:
        - {op: add, path: /spec/own, value: '{{ with .Target.syntheticRefs.node }}{{ list .spec.providerID .metadata.managedFields | toJson }}{{ end }}'}
resource: {metadata: {annotations: {ref.kubemod.io/nodename: n1}}}
cluster: [{apiVersion: v1, kind: Node, metadata: {name: n1, managedFields: [{manager: kubelet}]}, spec: {providerID: rack-4}}]
has: {/spec/own: [rack-4, null], /syntheticRefs: null}
---
name: a tenant's rule sees only the name and labels of the Node
policies:
  - kind: ModRule
    spec:
      type: Patch
      match: [{select: $.kind}]
      patch: [{op: add, path: /spec/own, value: '{{ with .Target.syntheticRefs.node }}{{ list .metadata .spec | toJson }}{{ end }}'}]
resource: {metadata: {annotations: {ref.kubemod.io/nodename: n1}}}
cluster: [{apiVersion: v1, kind: Node, metadata: {name: n1, labels: {zone: a}, annotations: {note: x}}, spec: {providerID: rack-4}}]
has: {/spec/own: [{name: n1, labels: {zone: a}}, null]}
---
name: spec.nodeName gives no Node
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: isUndefined($.syntheticRefs.node)}]}}]
resource: {spec: {nodeName: n1}}
cluster: [{apiVersion: v1, kind: Node, metadata: {name: n1}}]
denied: 'ModRule(s): default/p0'
---
name: a Node that does not exist is undefined
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: isUndefined($.syntheticRefs.node)}]}}]
resource: {metadata: {annotations: {ref.kubemod.io/nodename: gone}}}
cluster: [{apiVersion: v1, kind: Node, metadata: {name: n1}}]
denied: 'ModRule(s): default/p0'
---
name: only a Pod has a Node
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: isUndefined($.syntheticRefs.node)}]}}]
resource: {kind: ConfigMap, spec: null, metadata: {annotations: {ref.kubemod.io/nodename: n1}}}
cluster: [{apiVersion: v1, kind: Node, metadata: {name: n1}}]
denied: 'ModRule(s): default/p0'
---
name: a patch under syntheticRefs is not sent
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /syntheticRefs/note, value: x}]}}]
patch: []
