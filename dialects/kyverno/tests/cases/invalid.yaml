name: a rule that Stile cannot run names itself, and no other rule runs
rules: [{mutate: {patchStrategicMerge: {a: b}}}, {name: signed, verifyImages: [{type: Notary, imageReferences: ['*']}]}]
invalid: "spec.rules[1].verifyImages[0].type: Stile cannot verify Notary's signatures, so it refuses the whole policy for its rule `signed`"
---
name: nor can it run manifests
rules: [{validate: {manifests: {attestors: [{count: 1}]}}}]
invalid: 'spec.rules[0].validate.manifests: Stile cannot run this'
---
name: nor can it log in to a cloud's registry
rules: [{context: [{name: a, imageRegistry: {reference: a, imageRegistryCredentials: {providers: [amazon]}}}], validate: {deny: {}}}]
invalid: 'spec.rules[0].context[0].imageRegistry.imageRegistryCredentials.providers: Stile cannot log in through `amazon`'
---
name: nor in a nested loop
rules: [{validate: {foreach: [{list: a, foreach: [{list: a, context: [{name: a, imageRegistry: {reference: a, imageRegistryCredentials: {providers: [azure]}}}], deny: {}}]}]}}]
invalid: 'spec.rules[0].validate.foreach[0].foreach[0].context[0].imageRegistry.imageRegistryCredentials.providers: Stile cannot log in'
---
name: a misspelt variable gets a suggestion
rules: [{validate: {pattern: {a: '{{ reqest.name }}'}}}]
invalid: 'there is no variable `reqest`; did you mean `request`?'
---
name: an expression that does not parse is pointed into
rules: [{mutate: {patchStrategicMerge: {spec: {a: '{{ request.[ }}'}}}}]
invalid: 'patchStrategicMerge.spec.a: 1:'
---
name: a misspelt operator gets a suggestion
rules: [{preconditions: [{key: a, operator: Equlas, value: a}], validate: {deny: {}}}]
invalid: 'did you mean `Equals`?'
---
name: a misspelt field in open conditions is named
rules: [{validate: {deny: {conditions: {al: []}}}}]
invalid: 'deny.conditions.al: unknown field; did you mean `all`?'
---
name: and so is one in an inner loop
rules: [{mutate: {foreach: [{list: a, foreach: [{lsit: a}]}]}}]
invalid: 'foreach[0].foreach[0].lsit: unknown field'
---
name: Kubernetes' own variables must be escaped
rules: [{mutate: {patchStrategicMerge: {spec: {a: $(HOME)}}}}]
invalid: '`$(HOME)` names no text in this rule'
---
name: a JSON patch is checked at load
rules: [{mutate: {patchesJson6902: '[{op: add, path: /a, value: 1}, {op: add, path: "/{{request.name}}", value: 1}]'}}]
invalid: 'operation 1: `path` may have a variable only inside a foreach'
---
name: the user can be read only with background false
rules: [{validate: {message: '{{request.userInfo.username}}', deny: {}}}]
invalid: 'reads `request.userInfo`, so it needs `spec.background: false`'
---
name: rules need names of their own
rules: [{name: a, validate: {deny: {}}}, {name: a, validate: {deny: {}}}]
invalid: 'spec.rules[1].name: must be given, and differ'
---
name: a match takes no variables
rules: [{match: {resources: {kinds: [Pod], names: ['{{request.name}}']}}, validate: {deny: {}}}]
invalid: 'match: may not have variables'
---
name: an empty anyPattern would admit everything
rules: [{validate: {anyPattern: []}}]
invalid: 'anyPattern: must be a list of at least one pattern'
