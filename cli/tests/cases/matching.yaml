# An instance's spec.match. The cases are one list, so that they can share anchors.
- name: a listed namespace is matched
  template: &refuse |
    apiVersion: kyverno.io/v1
    kind: ClusterPolicy
    spec:
      rules:
        - name: refuse
          match:
            resources:
              kinds: [Pod, ConfigMap, Namespace, StorageClass, Deployment/scale, Pod/exec]
          validate: {failureAction: Enforce, message: matched, allowExistingViolations: false, deny: {}}
  parameters: {}
  instance: &listed {spec: {match: {namespaces: [default, shop]}}}
  denied: matched
- {name: another is not, template: *refuse, parameters: {}, instance: *listed, flags: -n bank, patch: []}
- name: a wildcard is matched
  template: *refuse
  parameters: {}
  instance: &teams {spec: {match: {namespaces: [team-*], excludeNamespaces: [team-b, '*-dev']}}}
  flags: -n team-a
  denied: matched
- {name: an excluded name wins, template: *refuse, parameters: {}, instance: *teams, flags: -n team-b, patch: []}
- {name: an excluded wildcard wins, template: *refuse, parameters: {}, instance: *teams, flags: -n team-dev, patch: []}
- name: a Namespace is tested by its own name
  template: *refuse
  parameters: {}
  instance: *teams
  resource: {kind: Namespace, metadata: {name: team-a}, spec: null}
  denied: matched
- name: a Namespace is excluded by its own name
  template: *refuse
  parameters: {}
  instance: *teams
  resource: {kind: Namespace, metadata: {name: team-b}, spec: null}
  patch: []
- name: a Namespace with only a prefix fits a wildcard
  template: *refuse
  parameters: {}
  instance: *teams
  resource: {kind: Namespace, metadata: {name: null, generateName: team-}, spec: null}
  denied: matched
- name: a prefix is not the excluded name
  template: *refuse
  parameters: {}
  instance: *teams
  resource: {kind: Namespace, metadata: {name: null, generateName: team-b}, spec: null}
  denied: matched
- name: an object with no namespace is in none that is listed
  template: *refuse
  parameters: {}
  instance: *listed
  resource: &class {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: shop, labels: {env: prod}}, spec: null}
  patch: []
- name: nor in one that is excluded
  template: *refuse
  parameters: {}
  instance: {spec: {match: {excludeNamespaces: [shop], namespaceSelector: {matchExpressions: [{key: env, operator: DoesNotExist}]}}}}
  resource: *class
  denied: matched
- name: nor in one that has a label
  template: *refuse
  parameters: {}
  instance: &prod {spec: {match: {namespaceSelector: {matchLabels: {env: prod}}}}}
  resource: *class
  patch: []

- name: a namespaceSelector tests the Namespace
  template: *refuse
  parameters: {}
  instance: *prod
  cluster: [{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {env: prod}}}]
  denied: matched
- name: and not the object
  template: *refuse
  parameters: {}
  instance: *prod
  resource: {metadata: {labels: {env: prod}}}
  cluster: &plain [{apiVersion: v1, kind: Namespace, metadata: {name: default}}]
  patch: []
- name: a Namespace is tested by its own labels
  template: *refuse
  parameters: {}
  instance: *prod
  resource: &prod-namespace {kind: Namespace, metadata: {labels: {env: prod}}, spec: null}
  denied: matched
- name: a Namespace that is not known is an error
  template: *refuse
  parameters: {}
  instance: *prod
  denied: only the name of the Namespace default is known
- name: that error does not make an audit deny
  template: |
    apiVersion: kyverno.io/v1
    kind: ClusterPolicy
    spec:
      rules: [{name: a, match: {resources: {kinds: [Pod]}}, validate: {failureAction: Audit, deny: {}}}]
  parameters: {}
  instance: *prod
  patch: []
  warns: only the name of the Namespace default is known
- name: an error in the conditions is nothing to a namespace that is not matched
  template: |
    apiVersion: api.kubemod.io/v1beta1
    kind: ModRule
    spec:
      type: Reject
      match: [{select: $.kind, matchValue: Pod}, {select: '$.metadata.name > 1'}]
  parameters: {}
  instance: *prod
  cluster: *plain
  patch: []

- name: an objectSelector is matched
  template: *refuse
  parameters: {}
  instance: &web {spec: {match: {objectSelector: {matchLabels: {app: web}}}}}
  denied: matched
- name: another label is not
  template: *refuse
  parameters: {}
  instance: *web
  resource: &db {metadata: {labels: {app: db}}}
  patch: []
- {name: taking the label off does not escape, template: *refuse, parameters: {}, instance: *web, resource: *db, old: {}, denied: matched}
- {name: a deletion is tested by the stored labels, template: *refuse, parameters: {}, instance: *web, flags: --operation DELETE, denied: matched}
- name: an update may keep a fault
  template: &owned |
    apiVersion: kyverno.io/v1
    kind: ClusterPolicy
    spec:
      rules:
        - name: owned
          match: {resources: {kinds: [Pod, Namespace]}}
          validate: {failureAction: Enforce, message: needs an owner, pattern: {metadata: {labels: {owner: '?*'}}}}
  parameters: {}
  instance: *web
  old: {metadata: {labels: {a: b}}}
  patch: []
- {name: but not one that it brings under the selector, template: *owned, parameters: {}, instance: *web, old: *db, denied: needs an owner}
- name: nor one of a Namespace that it brings under the selector
  template: *owned
  parameters: {}
  instance: *prod
  resource: *prod-namespace
  old: {kind: Namespace, spec: null}
  denied: needs an owner
- name: a label from an earlier tier counts
  policies:
    - kind: ModRule
      spec:
        type: Patch
        executionTier: -1
        match: [{select: $.kind, matchValue: Pod}]
        patch: [{op: add, path: /metadata/labels/app, value: web}]
  template: &mark |
    apiVersion: policy.kcloudlabs.io/v1alpha1
    kind: ClusterOverridePolicy
    spec:
      resourceSelectors: [{apiVersion: v1, kind: Pod}]
      overrideRules: [{overriders: {plaintext: [{op: add, path: /metadata/labels/marked, value: x}]}}]
  parameters: {}
  instance: *web
  resource: *db
  has: {/metadata/labels/marked: x}
- {name: a mutation is narrowed too, template: *mark, parameters: {}, instance: *web, resource: *db, patch: []}
- name: a Scale is tested by the labels of its Deployment
  template: *refuse
  parameters: {}
  instance: *web
  flags: --subresource scale
  resource: &scale {apiVersion: autoscaling/v1, kind: Scale, metadata: {labels: null}, spec: {containers: null, replicas: 9}}
  cluster: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {app: web}}}]
  denied: matched
- name: and passes if those do not match
  template: *refuse
  parameters: {}
  instance: *web
  flags: --subresource scale
  resource: *scale
  cluster: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}]
  patch: []
- name: a Deployment that is not known is an error
  template: *refuse
  parameters: {}
  instance: *web
  flags: --subresource scale
  resource: *scale
  denied: needs the labels of the object web that this Scale is for
- name: an eviction is tested by the labels of its Pod
  policies:
    - &protection
      kind: ClusterTemplatePolicy
      spec: {template: deletion-protection, parameters: {kinds: [Pod], selector: {}}, match: {objectSelector: {matchLabels: {app: web}}}}
  flags: --subresource eviction
  resource: &eviction {apiVersion: policy/v1, kind: Eviction, metadata: {labels: null}, spec: null}
  cluster: [{apiVersion: v1, kind: Pod, metadata: {name: web, labels: {app: web}}}]
  denied: is protected
- name: and passes if those do not match
  policies: [*protection]
  flags: --subresource eviction
  resource: *eviction
  cluster: [{apiVersion: v1, kind: Pod, metadata: {name: web}}]
  patch: []
- name: a debugger is judged though the request leaves the labels out
  policies: [{kind: ClusterTemplatePolicy, spec: {template: no-privileged, match: {objectSelector: {matchLabels: {app: web}}}}}]
  flags: --subresource ephemeralcontainers
  resource:
    metadata: {labels: null}
    spec: {ephemeralContainers: [{name: debug, image: 'debug:1', securityContext: {privileged: true}}]}
  old: {}
  denied: privileged

- name: an instance in a template has both matches
  template: &nested |
    apiVersion: stile.dev/v1alpha1
    kind: ClusterTemplatePolicy
    spec:
      template: required-labels
      parameters: {labels: [{key: owner}]}
      match: {namespaces: ['*-a', '*-b']}
  parameters: {}
  instance: *teams
  flags: -n team-a
  denied: the label owner is required
- {name: the inner one narrows, template: *nested, parameters: {}, instance: *teams, flags: -n team-c, patch: []}
- {name: the outer one narrows, template: *nested, parameters: {}, instance: *teams, flags: -n shop-a, patch: []}
- name: naming kube-public reaches its ConfigMaps
  template: *refuse
  parameters: {}
  instance: {spec: {match: {namespaces: [kube-public]}}}
  resource: {kind: ConfigMap, spec: null}
  flags: -n kube-public
  denied: matched
- name: a tenant reaches no other namespace
  template: *refuse
  parameters: {}
  instance: {kind: TemplatePolicy, metadata: {namespace: shop}, spec: {match: {namespaces: [default]}}}
  patch: []
  warns: 'spec.match: never matches: this policy applies only to its own namespace, shop'

- name: a bad operator has its path
  template: *refuse
  parameters: {}
  instance: {spec: {match: {objectSelector: {matchExpressions: [{key: a, operator: Exists}, {key: a, operator: Is}]}}}}
  invalid: 'spec.match.objectSelector.matchExpressions[1]: `Is` is not In, NotIn'
- name: a bad label has its path
  template: *refuse
  parameters: {}
  instance: {spec: {match: {namespaceSelector: {matchLabels: {env: 'prod*'}}}}}
  invalid: 'spec.match.namespaceSelector.matchLabels[env]: a value given for `env` cannot be'
- name: a bad name has its path
  template: *refuse
  parameters: {}
  instance: {spec: {match: {excludeNamespaces: [a, 'team-.+']}}}
  invalid: 'spec.match.excludeNamespaces[1]: `team-.+` fits no namespace'
- name: labels with no matchLabels are refused
  template: *refuse
  parameters: {}
  instance: {spec: {match: {objectSelector: {app: web}}}}
  invalid: 'spec.match.objectSelector.app: unknown field'
