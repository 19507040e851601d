name: a bare parameter is one value, whatever it holds
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          plaintext: [{op: add, path: /x, value: {{v}} }]
parameters: {v: {a: [&text "a\"'` \\(x) \\\\ {{ .Target }} }} $(./x) #0 .#0\n- b: [*c, é🐢\u2028", 'yes', 1, true]}}
has: {/x: {a: [*text, 'yes', 1, true]}}
---
name: a ModRule does not evaluate it, or read it as YAML
template: |
  apiVersion: api.kubemod.io/v1beta1
  kind: ModRule
  spec:
    type: Patch
    match: [{select: $.kind, matchValue: Pod}]
    patch:
      - {op: add, path: /x, value: {{v}} }
      - {op: add, path: /z, value: '{{w}}'}
parameters: {v: {a: {b: &text "a\"'` \\(x) \\\\ {{ .Target }} }} $(./x) #0 .#0\n- b: [*c, é🐢\u2028"}}, w: 'true'}
has: {/x/a/b: *text, /z: 'true'}
---
name: cue writes a literal
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          cue: |
            // it's a comment
            patches: [{op: "add", path: "/x", value: {{cue v}} }]
parameters: {v: {&key "a\"'` \\(x) \\\\ {{ .Target }} }} $(./x) #0 .#0\n- b: [*c, é🐢\u2028": [*key, -1.5]}}
has: {/x: {*key : [*key, -1.5]}}
---
name: go writes an operand in an action, and a YAML value outside one
template: |
  apiVersion: api.kubemod.io/v1beta1
  kind: ModRule
  spec:
    type: Patch
    match: [{select: $.kind, matchValue: Pod}]
    patch:
      - op: add
        path: /x
        value: |
          a: {{go v}}
          b: \{{ len {{go v}} | toJson }}
          c: \{{ index {{go list}} 1 }}
          d: {{{{raw}}}}{{ .Target.kind }}{{{{/raw}}}}
parameters: {v: &text '{{ "a": b', list: [p, q]}
has: {/x: {a: *text, b: 9, c: q, d: Pod}}
---
name: go writes text into a message
template: |
  apiVersion: api.kubemod.io/v1beta1
  kind: ModRule
  spec:
    type: Reject
    match: [{select: $.kind, matchValue: Pod}]
    rejectMessage: no {{go v}} for \{{ .Target.kind }}
parameters: {v: '{{ .Namespace }}'}
denied: 'i: "no {{ .Namespace }} for Pod"'
---
name: jsonpath writes a literal
template: |
  apiVersion: api.kubemod.io/v1beta1
  kind: ModRule
  spec:
    type: Reject
    match:
      - select: $.metadata.labels[{{jsonpath key}}] in {{jsonpath values}}
parameters: {key: 'a"b', values: [x, '"]']}
resource: {metadata: {labels: {'a"b': '"]'}}}
denied: ModRule
---
name: so it cannot widen a select
template: |
  apiVersion: api.kubemod.io/v1beta1
  kind: ModRule
  spec:
    type: Reject
    match:
      - select: $.kind == {{jsonpath v}}
parameters: {v: 'x" || true || "'}
patch: []
---
name: regex matches any text of a list
template: |
  apiVersion: api.kubemod.io/v1beta1
  kind: ModRule
  spec:
    type: Reject
    match:
      - select: $.spec.containers[*].image
        matchRegex: '^{{regex v}}$'
parameters: {v: [x, 'app:1']}
denied: ModRule
---
name: and nothing else
template: |
  apiVersion: api.kubemod.io/v1beta1
  kind: ModRule
  spec:
    type: Reject
    match:
      - select: $.spec.containers[*].image
        matchRegex: '^{{regex v}}$'
parameters: {v: ['app.1', '.*', 'x|app:1']}
patch: []
---
name: not even with an empty list
template: |
  apiVersion: api.kubemod.io/v1beta1
  kind: ModRule
  spec:
    type: Reject
    match:
      - select: $.spec.containers[*].image
        matchRegex: '{{regex v}}'
parameters: {v: []}
patch: []
---
name: pointer writes one segment
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          plaintext: [{op: add, path: '/metadata/labels/{{pointer v}}', value: x}]
parameters: {v: 'a/../b~1'}
has: {/metadata/labels: {app: web, 'a/../b~1': x}}
---
name: jmespath writes a literal into a variable
template: |
  apiVersion: kyverno.io/v1
  kind: ClusterPolicy
  spec:
    rules:
      - name: r
        match: {resources: {kinds: [Pod], operations: [CREATE]}}
        mutate:
          patchStrategicMerge:
            x: '\{{ {{jmespath v}} }}'
            z: '\{{ {{jmespath m}} }}'
parameters: {v: &text "a\"'` \\(x) \\\\ {{ .Target }} }} $(./x) #0 .#0\n- b: [*c, é🐢\u2028", m: {a: {b: [*text]}}}
has: {/x: *text, /z/a/b/0: *text}
---
name: and into a JSON patch
template: |
  apiVersion: kyverno.io/v1
  kind: ClusterPolicy
  spec:
    rules:
      - name: r
        match: {resources: {kinds: [Pod], operations: [CREATE]}}
        mutate:
          patchesJson6902: |
            - op: add
              path: /metadata/labels/{{pointer k}}
              value: "\{{ {{jmespath v}} }}"
parameters: {k: a/b, v: &text "a\"'` \\(x) \\\\ {{ .Target }} }} $(./x) #0 .#0\n- b: [*c, é🐢\u2028"}
has: {/metadata/labels/a~1b: *text}
---
name: Kyverno would evaluate a variable, so it is refused
template: |
  apiVersion: kyverno.io/v1
  kind: ClusterPolicy
  spec:
    rules:
      - name: r
        match: {resources: {kinds: [Pod], operations: [CREATE]}}
        mutate: {patchStrategicMerge: {x: {{v}} } }
parameters: {v: ['{{ request.userInfo }}']}
invalid: 'line 7: in spec.rules.mutate.patchStrategicMerge.x, a parameter may not hold `{{`'
---
name: and a reference
template: |
  apiVersion: kyverno.io/v1
  kind: ClusterPolicy
  spec:
    rules:
      - name: r
        match: {resources: {kinds: [Pod], operations: [CREATE]}}
        mutate: {patchStrategicMerge: {x: {{v}} } }
parameters: {v: '$(./../name)'}
invalid: may not hold `$(`
---
name: and an anchor
template: |
  apiVersion: kyverno.io/v1
  kind: ClusterPolicy
  spec:
    rules:
      - name: r
        match: {resources: {kinds: [Pod], operations: [CREATE]}}
        mutate: {patchStrategicMerge: {x: {{v}} } }
parameters: {v: {'+(a)': b}}
invalid: would be read as an anchor
---
name: and a directive
template: |
  apiVersion: kyverno.io/v1
  kind: ClusterPolicy
  spec:
    rules:
      - name: r
        match: {resources: {kinds: [Pod], operations: [CREATE]}}
        mutate: {patchStrategicMerge: {x: {{v}} } }
parameters: {v: {$patch: delete}}
invalid: would be read as an anchor or a directive
---
name: kinitiras would evaluate a placeholder
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          template: {type: labels, path: x, valueRef: {from: k8s, path: data.a, k8s: {apiVersion: v1, kind: ConfigMap, name: {{v}} } } }
parameters: {v: '{{metadata.name}}'}
invalid: may not hold `{{`
---
name: a map cannot smuggle a program in
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec: {overrideRules: [{overriders: {{v}} }]}
parameters: {v: {cue: 'patches: []'}}
invalid: would be read as CUE at spec.overrideRules.overriders.cue
---
name: nor can a key
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          {{k}}: {{v}}
parameters: {k: cue, v: 'patches: []'}
invalid: inside CUE needs the helper
---
name: a bare parameter in CUE makes the template invalid
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          cue: 'x: {{v}}'
invalid: 'in spec.overrideRules.overriders.cue, a parameter inside CUE needs the helper `{{cue ...}}`'
---
name: a bare parameter as all of a program makes the template invalid
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          cue: {{v}}
invalid: 'inside CUE needs'
---
name: a bare parameter in a Go template makes the template invalid
template: |
  apiVersion: api.kubemod.io/v1beta1
  kind: ModRule
  spec:
    type: Reject
    match: [{select: $.a}]
    rejectMessage: no {{v}}
invalid: 'inside a Go template needs the helper `{{go ...}}`'
---
name: a bare parameter in a select makes the template invalid
template: |
  apiVersion: api.kubemod.io/v1beta1
  kind: ModRule
  spec:
    type: Reject
    match: [{select: '$.a == {{v}}'}]
invalid: 'needs the helper `{{jsonpath ...}}`'
---
name: a bare parameter in a regex makes the template invalid
template: |
  apiVersion: api.kubemod.io/v1beta1
  kind: ModRule
  spec:
    type: Reject
    match: [{select: $.a, matchRegex: {{v}} }]
invalid: 'inside a regex needs'
---
name: a bare parameter in a pointer makes the template invalid
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          plaintext: [{op: remove, path: '/a/{{v}}'}]
invalid: 'inside a JSON pointer needs'
---
name: a bare parameter in JMESPath makes the template invalid
template: |
  apiVersion: kyverno.io/v1
  kind: ClusterPolicy
  spec:
    rules:
      - name: r
        match: {resources: {kinds: [Pod], operations: [CREATE]}}
        mutate: {foreach: [{list: 'request.object.{{v}}'}]}
invalid: 'inside JMESPath needs'
---
name: a bare parameter in a variable makes the template invalid
template: |
  apiVersion: kyverno.io/v1
  kind: ClusterPolicy
  spec:
    rules:
      - name: r
        match: {resources: {kinds: [Pod], operations: [CREATE]}}
        validate: {message: '\{{ request.{{v}} }}', deny: {} }
invalid: 'otherwise it needs `{{jmespath ...}}`'
---
name: a bare parameter in part of a text makes the template invalid
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          plaintext: [{op: add, path: /x, value: 'a-{{v}}'}]
invalid: 'must be the whole value'
---
name: a bare parameter in a branch that few take makes the template invalid
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          {{#if a}}
          cue: 'patches: []'
          {{else}}
          {{#each b}}
          cue: {{this}}
          {{/each}}
          {{/if}}
invalid: 'inside CUE needs'
---
name: a bare parameter as the kind makes the template invalid
template: |
  {apiVersion: kyverno.io/v1, kind: {{v}} }
invalid: 'needs the `kind` of a policy, written out'
---
name: a literal in quotes is refused
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          cue: 'x: "a{{cue v}}"'
invalid: 'may not be in quotes'
---
name: another language's helper is refused
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          cue: 'x: {{go v}}'
invalid: '`go` is not for this field'
---
name: a literal in part of a YAML value is refused
template: |
  apiVersion: api.kubemod.io/v1beta1
  kind: ModRule
  spec:
    type: Patch
    match: [{select: $.a}]
    patch: [{op: add, path: /x, value: 'a/{{go v}}'}]
invalid: 'must be a whole value of the YAML'
---
name: a regex in a class is refused
template: |
  apiVersion: api.kubemod.io/v1beta1
  kind: ModRule
  spec:
    type: Reject
    match: [{select: $.a, matchRegex: '[{{regex v}}]'}]
invalid: 'may not be in a character class'
---
name: three braces is refused
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          cue: {{{v}}}
invalid: 'nothing is written unescaped'
---
name: a partial is refused
template: |
  {{> other}}
invalid: 'partials and decorators'
---
name: a Go action that is not escaped is refused
template: |
  apiVersion: api.kubemod.io/v1beta1
  kind: ModRule
  spec:
    rejectMessage: '{{ .Target.kind }}'
invalid: 'for braces that belong to the policy'
---
name: a misspelt helper is refused
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          cue: {{conct a b}}
invalid: 'did you mean `concat`?'
---
name: a misspelt field is refused
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          plaintxt: []
invalid: 'plaintxt: unknown field; did you mean `plaintext`?'
---
name: text that is not YAML is refused
template: |
  a: [{{v}}
invalid: 'it does not give YAML'
---
name: a text that gives no policy is refused
template: |
  # nothing
invalid: 'it gives no policy'
---
name: deep blocks is refused
template: |
  {{#if a}}{{#if a}}{{#if a}}{{#if a}}{{#if a}}{{#if a}}{{#if a}}{{#if a}}{{#if a}}{{#if a}}{{#if a}}{{#if a}}{{#if a}}{{#if a}}{{#if a}}{{#if a}}{{#if a}}
invalid: 'the limit of 16 blocks'
---
name: deep expressions is refused
template: |
  {{not (not (not (not (not (not (not (not (not (not (not (not (not (not (not (not (not (not (not (not (not (not (not (not (not (not (not (not (not (not (not (not (not (not 
invalid: 'the limit of 32 brackets'
---
name: loops are limited, though they write nothing
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          plaintext: [{op: add, path: /metadata/labels/x, value: {{v}} }]
  {{#each l}}{{#each ../l}}{{#each @root.l}}{{#each @root.l}}{{#each @root.l}}{{/each}}{{/each}}{{/each}}{{/each}}{{/each}}
parameters: {v: a, l: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]}
invalid: the limit of 50000 rendering steps
---
name: and so is the output
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          plaintext: [{op: add, path: /metadata/labels/x, value: {{v}} }]
  {{#each l}}{{#each @root.l}}{{#each @root.l}}{{#each @root.l}}# xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx{{/each}}{{/each}}{{/each}}{{/each}}
parameters: {v: a, l: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]}
invalid: the limit of 1048576 rendered bytes
---
name: a default is filled in
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          plaintext: [{op: add, path: /metadata/labels/x, value: {{v}} }]
schema: {type: object, properties: {v: {type: string, default: d, pattern: '^[a-z]+$', maxLength: 3}, count: {type: integer, minimum: 1}}}
parameters: {}
has: {/metadata/labels/x: d}
---
name: a misspelt parameter is named
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          plaintext: [{op: add, path: /metadata/labels/x, value: {{v}} }]
schema: {type: object, properties: {v: {type: string, default: d, pattern: '^[a-z]+$', maxLength: 3}, count: {type: integer, minimum: 1}}}
parameters: {cuont: 1}
invalid: 'spec.parameters.cuont: unknown field; did you mean `count`?'
---
name: a pattern is checked
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          plaintext: [{op: add, path: /metadata/labels/x, value: {{v}} }]
schema: {type: object, properties: {v: {type: string, default: d, pattern: '^[a-z]+$', maxLength: 3}, count: {type: integer, minimum: 1}}}
parameters: {v: A}
invalid: 'spec.parameters.v: must match'
---
name: and a length
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          plaintext: [{op: add, path: /metadata/labels/x, value: {{v}} }]
schema: {type: object, properties: {v: {type: string, default: d, pattern: '^[a-z]+$', maxLength: 3}, count: {type: integer, minimum: 1}}}
parameters: {v: abcd}
invalid: must have at most 3 characters
---
name: and a range
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          plaintext: [{op: add, path: /metadata/labels/x, value: {{v}} }]
schema: {type: object, properties: {v: {type: string, default: d, pattern: '^[a-z]+$', maxLength: 3}, count: {type: integer, minimum: 1}}}
parameters: {count: 0}
invalid: must be at least 1
---
name: a required parameter is required
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          plaintext: [{op: add, path: /metadata/labels/x, value: {{v}} }]
schema: {type: object, required: [v], properties: {v: {type: string}}}
parameters: {}
invalid: 'spec.parameters.v: is required'
---
name: one with no value cannot be written
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          plaintext: [{op: add, path: /metadata/labels/x, value: {{v}} }]
parameters: {}
invalid: '`v` has no value'
---
name: a template reads only what its schema has
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          plaintext: [{op: add, path: /metadata/labels/x, value: {{cuont}} }]
schema: {type: object, properties: {v: {type: string, default: d, pattern: '^[a-z]+$', maxLength: 3}, count: {type: integer, minimum: 1}}}
invalid: 'there is no parameter `cuont`; did you mean `count`?'
---
name: a keyword that is not checked is refused
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          plaintext: [{op: add, path: /metadata/labels/x, value: {{v}} }]
schema: {type: object, properties: {v: {oneOf: []}}}
invalid: 'spec.parameters.properties.v.oneOf: is no keyword that Stile checks'
---
name: a default must fit
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          plaintext: [{op: add, path: /metadata/labels/x, value: {{v}} }]
schema: {type: object, properties: {v: {type: string, default: 1}}}
invalid: 'v.default: must be a string'
---
name: a misspelt template is named
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          plaintext: [{op: add, path: /metadata/labels/x, value: {{v}} }]
parameters: {}
instance: {spec: {template: no-external-ip}}
invalid: did you mean `no-external-ips`?
---
name: the rendered kind's interrupter has its say
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          plaintext: [{op: {{v}}, path: /x}]
parameters: {v: drop}
invalid: 'its ClusterOverridePolicy: spec.overrideRules[0].overriders.plaintext[0].op: must be one of'
---
name: a template can give several policies, and built-in instances
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          plaintext: [{op: add, path: /metadata/labels/x, value: {{v}} }]
  ---
  {apiVersion: stile.dev/v1alpha1, kind: ClusterTemplatePolicy, spec: {template: no-external-ips} }
parameters: {v: a}
resource: {kind: Service, spec: {externalIPs: [192.0.2.1]}}
denied: external
---
name: an instance sorts by its own name
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  metadata: {name: a}
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          plaintext: [{op: add, path: /metadata/labels/x, value: {{v}} }]
parameters: {v: instance}
policies:
  - {kind: ClusterOverridePolicy, metadata: {name: h}, spec: {overrideRules: [{overriders: {plaintext: [{op: add, path: /metadata/labels/x, value: h}]}}]}}
has: {/metadata/labels/x: instance}
---
name: its annotations hold for its policies
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          plaintext: [{op: add, path: /metadata/labels/x, value: {{v}} }]
parameters: {v: a}
instance: {metadata: {annotations: {stile.dev/mode: warn}}}
warns: ClusterTemplatePolicy i would change /metadata/labels/x
patch: []
---
name: a ClusterTemplatePolicy reaches every namespace
template: |
  apiVersion: api.kubemod.io/v1beta1
  kind: ModRule
  metadata: {namespace: kubemod-system}
  spec:
    type: Patch
    targetNamespaceRegex: .*
    match: [{select: $.kind, matchValue: Pod}]
    patch: [{op: add, path: /a, value: a}]
  ---
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          plaintext: [{op: add, path: /b, value: b}]
  ---
  apiVersion: kyverno.io/v1
  kind: ClusterPolicy
  spec:
    rules:
      - name: r
        match: {resources: {kinds: [Pod], operations: [CREATE]}}
        mutate: {patchStrategicMerge: {c: c} }
parameters: {}
resource: {metadata: {namespace: bank}}
has: {/a: a, /b: b, /c: c}
---
name: a TemplatePolicy reaches its own
template: |
  apiVersion: api.kubemod.io/v1beta1
  kind: ModRule
  metadata: {namespace: kubemod-system}
  spec:
    type: Patch
    targetNamespaceRegex: .*
    match: [{select: $.kind, matchValue: Pod}]
    patch: [{op: add, path: /a, value: a}]
  ---
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          plaintext: [{op: add, path: /b, value: b}]
  ---
  apiVersion: kyverno.io/v1
  kind: ClusterPolicy
  spec:
    rules:
      - name: r
        match: {resources: {kinds: [Pod], operations: [CREATE]}}
        mutate: {patchStrategicMerge: {c: c} }
parameters: {}
instance: {kind: TemplatePolicy}
warns: stays in the namespace of its instance
has: {/a: a, /b: b, /c: c}
---
name: and no other, even from the namespace of cluster-wide ModRules
template: |
  apiVersion: api.kubemod.io/v1beta1
  kind: ModRule
  metadata: {namespace: kubemod-system}
  spec:
    type: Patch
    targetNamespaceRegex: .*
    match: [{select: $.kind, matchValue: Pod}]
    patch: [{op: add, path: /a, value: a}]
  ---
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          plaintext: [{op: add, path: /b, value: b}]
  ---
  apiVersion: kyverno.io/v1
  kind: ClusterPolicy
  spec:
    rules:
      - name: r
        match: {resources: {kinds: [Pod], operations: [CREATE]}}
        mutate: {patchStrategicMerge: {c: c} }
parameters: {}
instance: {kind: TemplatePolicy, metadata: {namespace: kubemod-system}}
warns: has no effect
patch: []
---
name: nor does it read another
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          template: {type: labels, path: x, valueRef: {from: k8s, path: data.a, k8s: {apiVersion: v1, kind: ConfigMap, namespace: {{v}}, name: c} } }
parameters: {v: bank}
instance: {kind: TemplatePolicy}
cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: bank}, data: {a: b}}]
denied: may read only its own namespace
---
name: nor take a late tier
template: |
  apiVersion: policy.kcloudlabs.io/v1alpha1
  kind: ClusterOverridePolicy
  metadata: {annotations: {stile.dev/tier: '9'} }
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
      - overriders:
          plaintext: [{op: add, path: /metadata/labels/x, value: {{v}} }]
parameters: {v: a}
instance: {kind: TemplatePolicy}
flags: --max-tenant-tier 0
invalid: must be in tier 0 or lower
---
name: an action cannot print a parameter as YAML
template: |
  apiVersion: api.kubemod.io/v1beta1
  kind: ModRule
  spec:
    type: Patch
    match: [{select: $.kind, matchValue: Pod}]
    patch:
      - op: add
        path: /x
        value: |
          image: reg/\{{ {{go v}} }}
parameters: {v: "a\nprivileged: true"}
invalid: YAML could read as more than text
---
name: not even through quote, in part of a value
template: |
  apiVersion: api.kubemod.io/v1beta1
  kind: ModRule
  spec:
    type: Patch
    match: [{select: $.kind, matchValue: Pod}]
    patch:
      - op: add
        path: /x
        value: |
          {image: reg/\{{ {{go v}} | quote }} }
parameters: {v: 'a, privileged: true, b'}
invalid: YAML could read as more than text
---
name: but it can print a word, and test anything
template: |
  apiVersion: api.kubemod.io/v1beta1
  kind: ModRule
  spec:
    type: Patch
    match: [{select: $.kind, matchValue: Pod}]
    patch:
      - op: add
        path: /x
        value: |
          image: reg/\{{ {{go v}} }}\{{ if ne {{go w}} .Namespace }}-b\{{ end }}
parameters: {v: 'app:1', w: 'a: b'}
has: {/x/image: 'reg/app:1-b'}
---
name: a literal is a whole value in flow style too
template: |
  apiVersion: api.kubemod.io/v1beta1
  kind: ModRule
  spec:
    type: Patch
    match: [{select: $.kind, matchValue: Pod}]
    patch:
      - op: add
        path: /x
        value: |
          - {a: [1, {{go v}}], {{go v}}: 'x, y' }
          - {{go v}}
parameters: {v: &text 'a: b, [c]'}
has: {/x: [{a: [1, *text], *text : 'x, y'}, *text]}
---
name: but not after a comma in a text
template: |
  apiVersion: api.kubemod.io/v1beta1
  kind: ModRule
  spec:
    type: Patch
    match: [{select: $.kind, matchValue: Pod}]
    patch:
      - op: add
        path: /x
        value: |
          - echo hi, {{go v}}
invalid: must be a whole value
---
name: nor in a block of text
template: |
  apiVersion: api.kubemod.io/v1beta1
  kind: ModRule
  spec:
    type: Patch
    match: [{select: $.kind, matchValue: Pod}]
    patch:
      - op: add
        path: /x
        value: |
          script: |
            a: {{go v}}
invalid: must be a whole value
---
name: a block hides the parameters
template: |
  apiVersion: api.kubemod.io/v1beta1
  kind: ModRule
  spec:
    type: Patch
    match: [{select: $.kind, matchValue: Pod}]
    patch:
      - op: add
        path: /x
        value: |
          {{#each l}}{{#if on}}a{{/if}}{{/each}}
schema: {type: object, properties: {l: {type: array, items: {type: string}}, 'on': {type: boolean}}}
invalid: did you mean `@root.on`?
---
name: a name is checked at any depth
template: |
  apiVersion: api.kubemod.io/v1beta1
  kind: ModRule
  spec:
    type: Patch
    match: [{select: $.kind, matchValue: Pod}]
    patch:
      - op: add
        path: /x
        value: |
          {{#each l as |item|}}{{#if item.nmae}}a{{/if}}{{/each}}
schema: {type: object, properties: {l: {type: array, items: {type: object, properties: {name: {type: string}}}}}}
invalid: did you mean `name`?
---
name: the work of helpers is limited
template: |
  apiVersion: api.kubemod.io/v1beta1
  kind: ModRule
  spec:
    type: Patch
    match: [{select: $.kind, matchValue: Pod}]
    patch:
      - op: add
        path: /x
        value: |
          {{#each l}}{{#each @root.l}}{{#each @root.l}}{{#each @root.l}}{{#if (eq (join @root.l @root.s) 'x')}}a{{/if}}{{/each}}{{/each}}{{/each}}{{/each}}
parameters: {l: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9], s: ssssssssssssssssssssssssssssssssssssssssssssssssssssssssssss}
invalid: bytes through helpers was exceeded
---
name: rules of one name both have their say
template: |
  {{#each keys}}
  ---
  {apiVersion: stile.dev/v1alpha1, kind: ClusterTemplatePolicy, spec: {template: required-labels, parameters: {labels: [{key: {{this}} }]} } }
  {{/each}}
parameters: {keys: [team, tier]}
denied: 'team is required; the label tier is required'
---
name: a tenant cannot use a built-in template that reads other namespaces
policies: [{kind: TemplatePolicy, metadata: {namespace: shop}, spec: {template: unique-ingress-host}}]
invalid: "`unique-ingress-host` reads other namespaces, so it needs a ClusterTemplatePolicy"
