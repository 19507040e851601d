name: a kubernetesResource is a plain list of the objects in its namespace
policies:
  - {apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: maps}, spec: {kubernetesResource: {version: v1, resource: configmaps, namespace: shop}}}
rules: [{context: [{name: got, globalReference: {name: maps, jmesPath: '[].data.size'}}], validate: {message: 'got {{ join('','', got) }}.', deny: {conditions: [{key: '{{ join('','', got) }}', operator: NotEquals, value: x}]}}}]
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}, data: {size: small}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: shop}, data: {size: large}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: bank}}
denied: got small,large.
---
name: with no namespace it has those of all
policies:
  - {apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: maps}, spec: {kubernetesResource: {version: v1, resource: configmaps}}}
rules: [{context: [{name: got, globalReference: {name: maps}}], validate: {message: 'got {{ length(got) }}.', deny: {conditions: [{key: '{{ length(got) }}', operator: NotEquals, value: x}]}}}]
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}, data: {size: small}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: shop}, data: {size: large}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: bank}}
denied: got 3.
---
name: with no objects it is empty
policies:
  - {apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: maps}, spec: {kubernetesResource: {version: v1, resource: configmaps, namespace: shop}}}
rules: [{context: [{name: got, globalReference: {name: maps}}], validate: {message: 'got {{ length(got) }}.', deny: {conditions: [{key: '{{ length(got) }}', operator: NotEquals, value: x}]}}}]
denied: got 0.
---
name: an apiCall is the whole reply
policies:
  - {apiVersion: kyverno.io/v2beta1, kind: GlobalContextEntry, metadata: {name: maps}, spec: {apiCall: {urlPath: /api/v1/namespaces/shop/configmaps, refreshInterval: 1h}}}
rules: [{context: [{name: got, globalReference: {name: maps, jmesPath: 'items[].metadata.name'}}], validate: {message: 'got {{ join('','', got) }}.', deny: {conditions: [{key: '{{ join('','', got) }}', operator: NotEquals, value: x}]}}}]
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}, data: {size: small}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: shop}, data: {size: large}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: bank}}
denied: got a,b.
---
name: a projection comes before the jmesPath, and the name may have variables
policies:
  - {apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: web}, spec: {kubernetesResource: {version: v1, resource: configmaps, namespace: shop}, projections: [{name: names, jmesPath: '[].metadata.name'}]}}
rules: [{context: [{name: got, globalReference: {name: '{{ request.name }}.names', jmesPath: 'reverse(@)'}}], validate: {message: 'got {{ join('','', got) }}.', deny: {conditions: [{key: '{{ join('','', got) }}', operator: NotEquals, value: x}]}}}]
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}, data: {size: small}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: shop}, data: {size: large}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: bank}}
denied: got b,a.
---
name: an entry may be among the objects of the cluster, in any version
rules: [{context: [{name: got, globalReference: {name: maps.names}}], validate: {message: 'got {{ join('','', got) }}.', deny: {conditions: [{key: '{{ join('','', got) }}', operator: NotEquals, value: x}]}}}]
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}, data: {size: small}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: shop}, data: {size: large}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: bank}}
  - {apiVersion: kyverno.io/v2alpha1, kind: GlobalContextEntry, metadata: {name: maps}, spec: {kubernetesResource: {version: v1, resource: configmaps, namespace: shop}, projections: [{name: names, jmesPath: '[].metadata.name'}]}}
denied: got a,b.
---
name: one that comes with the policies counts for more
policies:
  - {apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: maps}, spec: {kubernetesResource: {version: v1, resource: configmaps, namespace: bank}, projections: [{name: names, jmesPath: '[].metadata.name'}]}}
rules: [{context: [{name: got, globalReference: {name: maps.names}}], validate: {message: 'got {{ join('','', got) }}.', deny: {conditions: [{key: '{{ join('','', got) }}', operator: NotEquals, value: x}]}}}]
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}, data: {size: small}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: shop}, data: {size: large}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: bank}}
  - {apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: maps}, spec: {kubernetesResource: {version: v1, resource: configmaps, namespace: shop}, projections: [{name: names, jmesPath: '[].metadata.name'}]}}
denied: got c.
---
name: an invalid one in the cluster is an error
rules: [{context: [{name: got, globalReference: {name: maps}}], validate: {message: 'got {{ to_string(got) }}.', deny: {conditions: [{key: '{{ to_string(got) }}', operator: NotEquals, value: x}]}}}]
cluster: [{apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: maps}, spec: {}}]
denied: the GlobalContextEntry maps is invalid
---
name: a missing entry is an error
rules: [{context: [{name: got, globalReference: {name: maps}}], validate: {message: 'got {{ to_string(got) }}.', deny: {conditions: [{key: '{{ to_string(got) }}', operator: NotEquals, value: x}]}}}]
denied: there is no GlobalContextEntry maps
---
name: so is a missing projection
policies:
  - {apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: maps}, spec: {kubernetesResource: {version: v1, resource: configmaps, namespace: shop}, projections: [{name: names, jmesPath: '[].metadata.name'}]}}
rules: [{context: [{name: got, globalReference: {name: maps.sizes}}], validate: {message: 'got {{ to_string(got) }}.', deny: {conditions: [{key: '{{ to_string(got) }}', operator: NotEquals, value: x}]}}}]
denied: has no projection sizes
---
name: and an object that does not exist
policies:
  - {apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: maps}, spec: {apiCall: {urlPath: /api/v1/namespaces/shop/configmaps/z}}}
rules: [{context: [{name: got, globalReference: {name: maps}}], validate: {message: 'got {{ to_string(got) }}.', deny: {conditions: [{key: '{{ to_string(got) }}', operator: NotEquals, value: x}]}}}]
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}, data: {size: small}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: shop}, data: {size: large}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: bank}}
denied: names something that does not exist
---
name: and a projection of a reply that is null
policies:
  - {apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: maps}, spec: {apiCall: {urlPath: /api/v1/namespaces/shop/configmaps}, projections: [{name: p, jmesPath: 'items[9]'}]}}
rules: [{context: [{name: got, globalReference: {name: maps.p}}], validate: {message: 'got {{ to_string(got) }}.', deny: {conditions: [{key: '{{ to_string(got) }}', operator: NotEquals, value: x}]}}}]
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}, data: {size: small}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: shop}, data: {size: large}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: bank}}
denied: gives null
---
name: a rule that does not read its reference needs no entry
rules: [{context: [{name: got, globalReference: {name: maps}}], validate: {pattern: {kind: Pod}}}]
patch: []
---
name: a projection does not carry a Secret into a message
policies:
  - {apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: maps}, spec: {kubernetesResource: {version: v1, resource: secrets}, projections: [{name: key, jmesPath: 'to_upper(base64_decode([0].data.key))'}]}}
rules: [{context: [{name: got, globalReference: {name: maps.key}}], validate: {message: 'got {{ got }}.', deny: {conditions: [{key: '{{ got }}', operator: NotEquals, value: x}]}}}]
cluster:
  - {apiVersion: v1, kind: Secret, metadata: {name: a, namespace: shop}, data: {key: b3Blbi1zZXNhbWU=}}
denied: got (HIDDEN).
---
name: the host of a service must be allowed
policies:
  - {apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: maps}, spec: {apiCall: {service: {url: 'http://127.0.0.1:1/a'}}}}
rules: [{context: [{name: got, globalReference: {name: maps}}], validate: {message: 'got {{ to_string(got) }}.', deny: {conditions: [{key: '{{ to_string(got) }}', operator: NotEquals, value: x}]}}}]
warns: every call fails
denied: the host is not allowed
---
name: the API server takes no POST but an access review
policies:
  - {apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: maps}, spec: {apiCall: {urlPath: /api/v1/namespaces/shop/configmaps, method: POST}}}
rules: [{context: [{name: got, globalReference: {name: maps}}], validate: {message: 'got {{ to_string(got) }}.', deny: {conditions: [{key: '{{ to_string(got) }}', operator: NotEquals, value: x}]}}}]
denied: the only POST
---
name: a Policy may not read an entry
policies:
  - {apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: maps}, spec: {kubernetesResource: {version: v1, resource: configmaps, namespace: shop}}}
  - {kind: Policy, spec: {rules: [{name: a, match: {resources: {kinds: [Pod]}}, context: [{name: a, globalReference: {name: maps}}], validate: {deny: {}}}]}}
invalid: 'context[0].globalReference.name: only a cluster-wide policy may read a GlobalContextEntry'
---
name: a reference needs a name
rules: [{context: [{name: got, globalReference: {name: ''}}], validate: {message: 'got {{ to_string(got) }}.', deny: {conditions: [{key: '{{ to_string(got) }}', operator: NotEquals, value: x}]}}}]
invalid: 'context[0].globalReference: needs a name'
---
name: an entry needs a source
policies:
  - {apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: maps}, spec: {projections: []}}
invalid: 'spec: needs exactly one of kubernetesResource and apiCall'
---
name: and only one
policies:
  - {apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: maps}, spec: {kubernetesResource: {version: v1, resource: configmaps, namespace: shop}, apiCall: {urlPath: /version}}}
invalid: 'spec: needs exactly one of kubernetesResource and apiCall'
---
name: a call needs one target
policies:
  - {apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: maps}, spec: {apiCall: {refreshInterval: 1m}}}
invalid: 'spec.apiCall: needs exactly one of urlPath and service'
---
name: data needs a POST
policies:
  - {apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: maps}, spec: {apiCall: {urlPath: /version, data: [{key: a, value: b}]}}}
invalid: 'spec.apiCall.method: must be POST'
---
name: an interval is more than nothing
policies:
  - {apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: maps}, spec: {apiCall: {urlPath: /version, refreshInterval: 0s}}}
invalid: 'spec.apiCall.refreshInterval: must be more than 0s'
---
name: only the core group has no name
policies:
  - {apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: maps}, spec: {kubernetesResource: {version: v2, resource: widgets}}}
invalid: 'spec.kubernetesResource.group: is required'
---
name: a resource cannot reshape the path
policies:
  - {apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: maps}, spec: {kubernetesResource: {version: v1, resource: secrets/a}}}
invalid: 'spec.kubernetesResource: the resource to look up'
---
name: a projection is compiled
policies:
  - {apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: maps}, spec: {kubernetesResource: {version: v1, resource: configmaps, namespace: shop}, projections: [{name: a, jmesPath: 'lenght(@)'}]}}
invalid: 'spec.projections[0].jmesPath'
---
name: projections have different names
policies:
  - {apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: maps}, spec: {kubernetesResource: {version: v1, resource: configmaps, namespace: shop}, projections: [{name: a, jmesPath: a}, {name: a, jmesPath: b}]}}
invalid: 'spec.projections[1].name: must be given, and differ'
---
name: the token for a service comes from the Secret that the entry names
policies:
  - apiVersion: kyverno.io/v2
    kind: GlobalContextEntry
    metadata: {name: teams, annotations: {stile.dev/http-credentials-secret: shop/token}}
    spec: {apiCall: {service: {url: 'http://127.0.0.1:1/a'}}}
rules: [{context: [{name: got, globalReference: {name: teams}}], validate: {deny: {conditions: [{key: '{{ got }}', operator: Equals, value: x}]}}}]
flags: --allow-http-host 127.0.0.1:1
denied: the Secret shop/token does not exist
---
name: an entry has no mode
policies: [{apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {annotations: {stile.dev/mode: warn}}, spec: {apiCall: {urlPath: /version}}}]
invalid: is not for a GlobalContextEntry
