# A line that ends in a comment must draw the warnings with those codes, and no other line may draw any.
apiVersion: api.kubemod.io/v1beta1
kind: ModRuleList
items:
- metadata: {name: deployments}
  spec:
    type: Patch
    match:
    - {select: $.kind, matchValue: Deployment}
    - select: $.spec.replcas > 1 # unknown-field
    - select: $.spec.containers[*].image # unknown-field
    - select: $.spec.template.spec.containers[? @.imge == "a"].name # unknown-field
    - select: $.spec.template.spec.containers.image # unknown-field
    - select: $.spec.template.spec.containers[0].resources.limits.memroy # unknown-field
    - select: $.spec.template.spec.containers[0].resources.limits["nvidia.com/gpu"]
    - select: $.metadata.labels.nmae
    - select: $..imge
    - select: $.spec.aFieldOfTheFuture
    - select: $.syntheticRefs.namespace.metadata.name
    patch:
    - {op: add, path: /spec/template/spec/nodeSelecter, value: 'a: b'} # unknown-field
    - op: add
      path: /spec/template/spec/containers/-
      value: '{name: a, imag: b}' # unknown-field
    - op: add
      select: $.spec.template.spec.containers[*]
      path: /spec/template/spec/containers/#0/args
      value: |
        - {{ .SelectedItem.image }}
        - {{ .SelectedItem.nmae }} # unknown-field
        - {{ index .Target "metdata" }} # unknown-field
        {{- range $i, $volume := .Target.spec.template.spec.volumes }}
        - {{ .name }}{{ $.Target.spec.replicas }}
        - {{ $volume.hostpath }} # unknown-field
        {{- end }}
- metadata: {name: any-of-two-kinds}
  spec:
    type: Reject
    rejectMessage: '{{ .Target.metadata.nmae }}' # unknown-field
    match:
    - {select: $.kind, matchValues: [Deployment, Pod]}
    - select: $.spec.containers[*].image
    - select: $.spec.template.spec.containers[*].image
- metadata: {name: custom-kind-with-a-built-in-name}
  spec:
    type: Reject
    match:
    - {select: $.kind, matchValue: Service}
    - {select: $.apiVersion, matchValue: example.com/v1}
    - select: $.spec.port
    - select: $.metadata.lables.a # unknown-field
---
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterOverridePolicy
metadata: {name: pods}
spec:
  resourceSelectors: [{apiVersion: v1, kind: Pod, fieldSelector: {matchFields: {spec.nodename: a}}}] # unknown-field
  overrideRules:
  - overriders:
      plaintext:
      - {op: add, path: /spec/priorityClassName, value: a}
      - {op: add, path: /spec/priorityClasName, value: a} # unknown-field
      - {op: add, path: /spec/securityContext, value: {runAsUsr: 1}} # unknown-field
      - {op: add, path: /spec/securityContext/privileged, value: false} # unknown-field
  - overriders:
      cue: |
        object: _ @tag(object)
        patches: [
          for c in object.spec.containers
          if c.imge == "a" // # unknown-field
          {op: "add", path: "/metadata/labels/a", value: c.name},
          {op: "add", path: "/metadata/anotations/a", value: "b"}, // # unknown-field
        ]
---
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterValidatePolicy
metadata: {name: pods}
spec:
  resourceSelectors: [{apiVersion: v1, kind: Pod}]
  validateRules:
  - targetOperations: [CREATE]
    template:
      type: condition
      condition: {cond: Exist, message: m, dataRef: {from: current, path: /spec/containers/0/imge}} # unknown-field
  - targetOperations: [CREATE]
    template:
      type: condition
      condition: {cond: Exist, message: m, dataRef: {from: current, path: /spec/containers/0/image}}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: pods}
spec:
  rules:
  - name: pattern
    match: &pods {resources: {kinds: [Pod]}}
    validate:
      message: '{{ request.object.metadata.nmae }}' # unknown-field
      anyPattern:
      - spec:
          =(hostNetwrk): false # unknown-field
          containers:
          - X(securitycontext): 'null' # unknown-field
            image: a
      - metadata: {labels: {nmae: a}, 'annotation?': {}}
  - name: loop
    match: *pods
    context:
    - {name: volumes, variable: {jmesPath: 'request.object.spec.volumes || `[]`'}}
    - {name: other, variable: {value: {spec: {containrs: 1}}}}
    preconditions:
      all:
      - {key: '{{ volumes[?hostpath].name }}', operator: NotEquals, value: a} # unknown-field
      - {key: '{{ other.spec.containrs }}', operator: NotEquals, value: a}
      - {key: '{{ sort_by(volumes, &nmae) }}', operator: NotEquals, value: a} # unknown-field
    validate:
      foreach:
      - list: request.object.spec.[containers, initContainers][]
        pattern: {imge: a, name: b} # unknown-field
      - list: request.object.spec.containers
        elementScope: false
        pattern: {spec: {hostname: '{{ element.name }}'}}
      - list: request.object.spec.containers
        foreach:
        - list: element.ports[]
          deny:
            conditions:
            - {key: '{{ element.hostport || element0.name }}', operator: Equals, value: a} # unknown-field
  - name: merge
    match: *pods
    mutate:
      patchStrategicMerge:
        spec:
          volumes: [{name: a, $patch: delete}]
          +(dnsPolcy): None # unknown-field
  - name: patch
    match: *pods
    mutate:
      patchesJson6902: |
        - {op: add, path: /spec/hostname, value: '{{ request.object.spec.subdomian }}'} # unknown-field
        - {op: add, path: /spec/toleration/-, value: {key: a}} # unknown-field
  - name: custom-resource
    match: {resources: {kinds: [Pod, Widget]}}
    validate: {pattern: {spec: {container: a}}}
