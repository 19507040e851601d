# What `stile apply` does in place of an API server: defaults, Namespaces, and policies that are themselves admitted.
name: a check sees the defaults, and they are not printed
rules:
  - validate:
      pattern:
        spec:
          restartPolicy: Always
          enableServiceLinks: true
          containers: [{imagePullPolicy: IfNotPresent, terminationMessagePolicy: File}]
patch: []
has: {/spec/restartPolicy: null}
---
name: an image with no tag is pulled always
resource: {spec: {containers: [{name: a, image: "registry:5000/app"}]}}
rules: [{validate: {message: pulls, pattern: {spec: {containers: [{imagePullPolicy: "!Always"}]}}}}]
denied: pulls
---
name: the old object has its defaults too
old: {spec: {dnsPolicy: null}}
resource: {spec: {dnsPolicy: ClusterFirst}}
rules:
  - validate:
      deny: {conditions: [{key: "{{ request.object.spec.dnsPolicy }}", operator: NotEquals, value: "{{ request.oldObject.spec.dnsPolicy }}"}]}
patch: []
codes: [difference]
---
name: an object that is deleted has its defaults
flags: --operation DELETE
policies: [{kind: ModRule, spec: {type: Reject, admissionOperations: [DELETE], match: [{select: $.spec.restartPolicy, matchValue: Always}]}}]
denied: default/p0
---
name: what a mutation adds has its defaults when the checks run
rules:
  - mutate: {patchesJson6902: "[{op: add, path: /spec/containers/0, value: {name: first, image: first:1}}]"}
  - validate: {pattern: {spec: {containers: [{imagePullPolicy: IfNotPresent}]}}}
patch: [{op: add, path: /spec/containers/0, value: {name: first, image: "first:1"}}]
---
name: a write under a parent that only the defaults made brings that parent, and no other default
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, paused: true}}
rules:
  - match: {resources: {kinds: [Deployment]}}
    preconditions: [{key: "{{ request.object.spec.strategy.type }}", operator: Equals, value: RollingUpdate}]
    mutate: {patchesJson6902: "[{op: replace, path: /spec/strategy/rollingUpdate/maxSurge, value: 1}]"}
patch: [{op: add, path: /spec/strategy, value: {rollingUpdate: {maxSurge: 1}}}]
---
name: a field that a rule sets to its default is printed, also beside a change that rests on a default
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, paused: true}}
rules:
  - match: {resources: {kinds: [Deployment]}}
    mutate: {patchStrategicMerge: {spec: {replicas: 1}}}
  - match: {resources: {kinds: [Deployment]}}
    mutate: {patchStrategicMerge: {metadata: {labels: {strategy: "{{ request.object.spec.strategy.type || 'none' }}"}}}}
has: {/spec: {paused: true, replicas: 1}, /metadata/labels/strategy: RollingUpdate}
---
name: a default that the API server has filled in keeps a rule from adding its own
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, paused: true}}
rules:
  - match: {resources: {kinds: [Deployment]}}
    mutate: {patchStrategicMerge: {spec: {+(replicas): 3}}}
patch: []
---
name: removing a default prints nothing
policies:
  - kind: ModRule
    spec:
      type: Patch
      admissionOperations: [CREATE]
      match: [{select: $.spec.dnsPolicy}]
      patch: [{op: remove, path: /spec/dnsPolicy}]
patch: []
---
name: items keep their own spelling when a rule that rests on a default moves and changes them
resource: {spec: {containers: [{name: a, image: "a:1", resources: {limits: {cpu: 0.5}}}, {name: b, image: "b:1"}]}}
policies:
  - kind: ModRule
    spec:
      type: Patch
      admissionOperations: [CREATE]
      match: [{select: "$.spec.containers[0].resources.requests.cpu", matchValue: 500m}]
      patch:
        - {op: replace, path: /spec/containers/1/image, value: "b:2"}
        - {op: add, path: /spec/containers/0, value: "{name: c, image: c}"}
has:
  /spec: {containers: [{name: c, image: c}, {name: a, image: "a:1", resources: {limits: {cpu: 0.5}}}, {name: b, image: "b:2"}]}
---
name: a list that only the defaults made is printed whole once it changes
resource: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {containers: null, podSelector: {}}}
rules:
  - match: {resources: {kinds: [NetworkPolicy], operations: [CREATE]}}
    mutate: {patchesJson6902: "[{op: add, path: /spec/policyTypes/-, value: Egress}]"}
has: {/spec: {podSelector: {}, policyTypes: [Ingress, Egress]}}
---
name: stringData is seen as data, and does not override what a rule does to that
resource: {kind: Secret, spec: null, stringData: {kept: a, changed: b, removed: c}}
rules:
  - match: {resources: {kinds: [Secret]}}
    mutate:
      patchesJson6902: |
        - {op: replace, path: /data/changed, value: "{{ request.object.data.kept }}"}
        - {op: remove, path: /data/removed}
        - {op: add, path: /stringData, value: {added: d}}
has: {/stringData: {kept: a, added: d}, /data: {changed: YQ==}}
---
name: a custom kind with a built-in name gets no defaults
resource: {apiVersion: example.com/v1}
policies: [{kind: ClusterValidatePolicy, spec: {validateRules: [{template: {type: condition, condition: {cond: Exist, message: has it, dataRef: {from: current, path: /spec/dnsPolicy}}}}]}}]
patch: []
codes: [blocks-delete]
---
name: an object that is looked up has its defaults
cluster: [{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {}}]
rules:
  - context: [{name: type, apiCall: {urlPath: /api/v1/namespaces/default/services/s, jmesPath: spec.type}}]
    mutate: {patchStrategicMerge: {metadata: {labels: {type: "{{ type }}"}}}}
has: {/metadata/labels/type: ClusterIP}
---
name: a Namespace that is not given has its name as a label
rules:
  - match: {resources: {kinds: [Pod], namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: "def*"}}}}
    validate: {message: selected, deny: {}}
denied: selected
codes: [difference]
---
name: any other label of it is an error
rules:
  - match: {resources: {kinds: [Pod], namespaceSelector: {matchExpressions: [{key: env, operator: DoesNotExist}]}}}
    validate: {pattern: {kind: Pod}}
denied: only the name of the Namespace default is known; give its labels with --cluster
---
name: unless the name has settled it
rules:
  - match: {resources: {kinds: [Pod], namespaceSelector: {matchLabels: {env: prod, kubernetes.io/metadata.name: shop}}}}
    validate: {deny: {}}
patch: []
codes: [difference]
---
name: a Namespace that is given has its name as a label, and only the labels that it is given
cluster: [{apiVersion: v1, kind: Namespace, metadata: {name: default}}]
rules:
  - match:
      resources:
        kinds: [Pod]
        namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: default}, matchExpressions: [{key: env, operator: DoesNotExist}]}
    validate: {message: selected, deny: {}}
denied: selected
codes: [difference]
---
name: a ModRule sees the name of a Namespace that is not given, with a warning
policies:
  - kind: ModRule
    spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /metadata/labels/in, value: "{{ .Target.syntheticRefs.namespace.metadata.name }}"}]}
warns: give its labels with --cluster
has: {/metadata/labels/in: default}
---
name: a policy that the server would refuse is denied
resource: {apiVersion: kyverno.io/v1, kind: Policy, spec: {containers: null, rules: [{name: r, match: {resources: {kinds: [Pod]}}, generate: {kind: Pod}}]}}
rules: [{validate: {deny: {}}}]
denied: Policy default/web is invalid
codes: [difference]
---
name: a policy that is admitted has its warnings
resource: {apiVersion: api.kubemod.io/v1beta1, kind: ModRule, spec: {containers: null, type: Reject, match: [{select: $.kind, matchValue: pod}]}}
rules: [{validate: {deny: {}}}]
warns: did you mean `Pod`?
patch: []
---
name: an invalid policy can be deleted
flags: --operation DELETE
resource: {apiVersion: api.kubemod.io/v1beta1, kind: ModRule}
rules: [{validate: {deny: {}}}]
patch: []
codes: [difference]
