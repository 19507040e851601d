# A line that ends in a comment must draw the warnings with those codes, and no other line may draw any.
apiVersion: api.kubemod.io/v1beta1
kind: ModRuleList
items:
- metadata: {name: appends}
  spec:
    type: Patch
    match:
    - &deployments {select: $.kind, matchValue: Deployment}
    - {select: '$.spec.template.spec.containers[*].image', matchRegex: nginx}
    patch:
    - &sidecar {op: add, path: /spec/template/spec/containers/-1, value: '{name: proxy}'}
- metadata: {name: appends-on-create}
  spec: {type: Patch, admissionOperations: [CREATE], match: [*deployments], patch: [*sidecar]}
- metadata: {name: appends-if-absent}
  spec:
    type: Patch
    match: [*deployments, {select: '$.spec.template.spec.containers[*].name', matchValue: proxy, negate: true}]
    patch: [{op: add, path: /spec/template/spec/containers/-1, value: '{name: proxy}'}]
- metadata: {name: appends-and-marks}
  spec:
    type: Patch
    match: [*deployments, {select: '$.metadata.annotations.injected', negate: true}]
    patch:
    - {op: add, path: /spec/template/spec/containers/-1, value: '{name: proxy}'}
    - {op: add, path: /metadata/annotations/injected, value: done}
- metadata: {name: appends-and-marks-in-vain}
  spec:
    type: Patch
    match: [*deployments, {select: '$.metadata.labels.app', matchValue: web}]
    patch:
    - {op: add, path: /spec/template/spec/containers/-1, value: '{name: proxy}'}
    - {op: add, path: /metadata/labels/app, value: web}
    - {op: add, path: /spec/template/metadata/labels, value: '{a: b}'}
- metadata: {name: appends-to-a-short-list}
  spec:
    type: Patch
    match: [{select: $.kind, matchRegex: ^(Deployment|StatefulSet)$}, {select: 'length($.spec.template.spec.containers) == 1'}]
    patch: [{op: add, path: /spec/template/spec/containers/-1, value: '{name: proxy}'}]
- metadata: {name: any-kind-with-containers}
  spec:
    type: Patch
    match: [{select: $.spec.containers}]
    patch:
    - {op: add, path: /spec/containers/0/imagePullPolicy, value: Always}
- metadata: {name: appends-to-a-new-list}
  spec:
    type: Patch
    match: [*deployments]
    patch: [{op: add, path: /metadata/finalizers, value: '[]'}, {op: add, path: /metadata/finalizers/-, value: a}]
- metadata: {name: texts}
  spec:
    type: Patch
    match: [*deployments]
    patch:
    - {op: add, path: /metadata/annotations/scrape, value: 'true'} # not-a-string
    - {op: add, path: /spec/template/metadata/labels, value: '{port: 80}'} # not-a-string
    - {op: add, path: /spec/template/metadata, value: '{annotations: {a: true}}'} # not-a-string
    - {op: add, path: /metadata/annotations/example.com/owner, value: me} # not-a-string
    - {op: add, path: /metadata/annotations/example.com~1port, value: '"80"'}
    - {op: add, path: /metadata/labels/1, value: '{{ .Target.kind }}'}
    - {op: add, path: /spec/replicas, value: '2'}
- metadata: {name: pods}
  spec:
    type: Patch
    match: [&pods {select: $.kind, matchValue: Pod}]
    patch:
    - {op: replace, path: /spec/containers/0/image, value: a}
    - {op: add, path: /metadata/labels/a, value: a}
    - {op: add, path: /spec/activeDeadlineSeconds, value: '5'}
    - {op: add, path: /spec/nodeSelector/zone, value: a}
- metadata: {name: new-pods}
  spec: {type: Patch, admissionOperations: [CREATE], match: [*pods], patch: [{op: add, path: /spec/hostname, value: a}]}
- metadata: {name: replica-sets}
  spec:
    type: Patch
    match: [{select: $.kind, matchValue: ReplicaSet}]
    patch: [{op: add, path: /spec/template/spec/hostname, value: a}]
- metadata: {name: kinds}
  spec:
    type: Reject
    match:
    - {select: $.kind, matchValues: [Route, CronTab, Rollout, deployment, Pod]} # never-matches
    - {select: '$.kind == "Service"'} # never-matches
    - {select: $.metadata.namespace, matchValue: other} # never-matches
    - {select: $.metadata.namespace, matchValue: default}
    - {select: $.spec.hostNetwork, matchValue: 'false'} # doubtful
    - {select: $.metadata.labels.on, matchValue: 'false'}
- metadata: {name: tenant}
  spec: {type: Reject, match: [{select: $.kind, matchValue: Namespace}]} # never-matches
- metadata: {name: platform, namespace: kubemod-system}
  spec: {type: Reject, match: [{select: $.kind, matchValue: Namespace}]}
- metadata: {name: version}
  spec:
    type: Reject
    match:
    - {select: $.apiVersion, matchValue: extensions/v1beta1}
    - {select: $.kind, matchValue: Ingress} # never-matches
- metadata: {name: exempt, namespace: kube-node-lease} # never-matches
  spec: {type: Reject, match: [*pods]}
- metadata: {name: named, namespace: kube-system}
  spec: {type: Reject, match: [*pods]}
- metadata: {name: differences}
  spec:
    type: Patch
    match:
    - {select: $.kind, matchValue: Service}
    - {select: '$.spec.ports[1:-1]'} # difference
    - {select: 'length($.spec.ports) in [3]'} # difference
    - {select: '$.spec.ports[1:]'}
    - {select: '!$.spec.publishNotReadyAddresses'} # difference
    - {select: '$.spec.a && $.spec.b'}
    - {select: $.spec.runAsUser, matchValue: '1000000'} # difference
    - {select: $.spec.runAsUser, matchValue: '999999'}
    - {select: $.metadata.labels.id, matchValue: '1000000'}
    patch:
    - {op: remove, select: '$.spec.ports[? @.port > 1]', path: '/spec/ports/#0'} # difference
    - {op: remove, select: '$.spec.ports[? @.name == "a"]', path: '/spec/ports/#0'}
    - {op: add, select: '$.spec.selector.*', path: '/metadata/labels/#0', value: a} # difference
    - {op: add, path: '/spec/a"b', value: a} # difference
    - {op: add, path: /syntheticRefs/a, value: a}
    - {op: add, path: /spec/a, value: 'a.#0'} # difference
    - {op: add, select: '$.spec.ports[*]', path: /spec/a, value: '{{ .#0 }}'}
    - {op: add, path: /spec/a, value: '{{ hasKey .Target "a" }}'} # difference
    - {op: add, path: /spec/a, value: '{{ hasKey .Target.spec "a" }}'}
    - {op: add, path: /spec/a, value: '{{ $_ := set .Target.spec "a" 1 }}'} # difference
    - {op: add, path: /spec/a, value: '{id: 12345678901234567}'} # difference
- metadata: {name: types}
  spec:
    type: Patch
    match: [*deployments]
    admissionOperations: [CREATE]
    patch:
    - {op: add, path: /spec/template/spec/containers/0/env/-1, value: '{name: PORT, value: 80}'} # not-a-string
    - {op: add, path: /spec/replicas, value: '"2"'} # doubtful
    - {op: add, path: /spec/strategy/rollingUpdate/maxSurge, value: '1'}
    - {op: add, path: /spec/selector/matchLabels/a, value: b}
- metadata: {name: immutable}
  spec:
    type: Patch
    match: [{select: $.kind, matchValue: StatefulSet}]
    patch:
    - {op: add, path: /spec/template/spec/hostname, value: a}
    - {op: add, path: /spec/serviceName, value: a}
- metadata: {name: existing-pods}
  spec:
    type: Patch
    admissionOperations: [UPDATE]
    match: [*pods]
    patch:
    - {op: replace, path: /spec/containers/0/image, value: a}
    - {op: add, path: /spec/hostname, value: a} # immutable-pod
