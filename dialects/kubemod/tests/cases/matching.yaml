name: an absent flag is false, so the other one decides
warns: counts as false in Stile
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: $.spec.hostIPC || $.spec.shareProcessNamespace}]}}]
resource: {spec: {shareProcessNamespace: true}}
denied: default/p0
---
name: a container with no list of dropped capabilities does not drop ALL
warns: counts as false in Stile
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: '$.spec.containers[? !("ALL" in @.securityContext.capabilities.drop)]'}]}}]
denied: default/p0
---
name: an operand that fails does not hide the one that holds
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: '$.spec.containers[5].tty == true || $.spec.hostIPC == true'}]}}]
resource: {spec: {hostIPC: true}}
denied: default/p0
---
name: a pattern that cannot compile makes the rule invalid
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: '$.kind == "Pod" || $.kind =~ "("'}]}}]
invalid: 'spec.match[0].select: 1:30: invalid regular expression'
---
name: the select of a patch that cannot work makes the rule invalid
policies: [{kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: remove, path: /spec/a, select: '$.spec.containers[? isDefind(@.tty)]'}]}}]
invalid: 'spec.patch[0].select: 1:21: unknown function `isDefind`'
---
name: a large number matches by its digits and by its exponent
codes: [difference]
policies:
  - kind: ModRule
    spec:
      type: Reject
      match:
        - {select: '$.spec.securityContext.supplementalGroups[*]', matchValue: '2000000'}
        - {select: $.spec.securityContext.supplementalGroups, matchRegex: '^\d{7}$'}
        - {select: $.spec.securityContext.supplementalGroups, matchValue: '2e+06'}
resource: {spec: {securityContext: {supplementalGroups: [2000000]}}}
denied: default/p0
---
name: a Reject rule that runs out of steps denies
policies:
  - kind: ModRule
    spec: {type: Reject, match: [{select: '$.spec.a[? isEmpty($.spec.a[? isEmpty($.spec.a[? isEmpty($.spec.a[? isEmpty($.spec.a[*])])])])].b'}]}
resource: {spec: {a: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]}}
denied: limit was exceeded
---
name: a Reject rule can ask to fail open
policies:
  - kind: ModRule
    metadata: {annotations: {stile.dev/failure-policy: Ignore}}
    spec: {type: Reject, match: [{select: '$.spec.a[? isEmpty($.spec.a[? isEmpty($.spec.a[? isEmpty($.spec.a[? isEmpty($.spec.a[*])])])])].b'}]}
resource: {spec: {a: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]}}
patch: []
warns: limit was exceeded
---
name: the write that adds the ignore label is judged
codes: [difference]
policies:
  - kind: ModRule
    metadata: {namespace: kubemod-system}
    spec: {type: Reject, match: [{select: '$.metadata.labels["admission.kubemod.io/ignore"]'}]}
resource: {kind: Namespace, metadata: {labels: {admission.kubemod.io/ignore: 'true'}}}
old: {kind: Namespace}
denied: kubemod-system/p0
---
name: the write that removes the ignore label is exempt from Reject rules, but not from Patch rules
policies:
  - {kind: ModRule, metadata: {namespace: kubemod-system}, spec: {type: Reject, match: [{select: $.kind}]}}
  - kind: ModRule
    metadata: {namespace: kubemod-system}
    spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /metadata/labels/seen, value: x}]}
resource: {kind: Namespace}
old: {kind: Namespace, metadata: {labels: {admission.kubemod.io/ignore: 'true'}}}
has: {/metadata/labels/seen: x}
---
name: a rule that names no kind is not for other resources
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: $.metadata.name}]}}]
resource: {kind: LimitRange}
patch: []
---
name: the resources of a rule that names no kind can be chosen
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: $.metadata.name}]}}]
resource: {apiVersion: example.com/v1, kind: Proxy}
flags: --modrule-resources pods,proxies
denied: default/p0
---
name: a regex that lists kinds names them
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: $.kind, matchRegex: ^(Pod|LimitRange)$}]}}]
resource: {kind: LimitRange}
denied: default/p0
---
name: a repeated Unicode class matches in a select and in matchRegex
policies:
  - kind: ModRule
    spec:
      type: Reject
      match:
        - {select: '$.metadata.annotations.who =~ `^[\pL\pN ]{1,500}$`'}
        - {select: $.metadata.annotations.who, matchRegex: '^[\pL\pN ]{1,500}$'}
        - {select: $.metadata.annotations.what, matchRegex: '^[\pL\pN ]{1,500}$', negate: true}
resource: {metadata: {annotations: {who: Zoë 東京 7, what: 5 €}}}
denied: default/p0
---
name: a repeated Unicode class matches in JMESPath
rules:
  - validate: {message: letters, deny: {conditions: [{key: '{{ regex_match(''^\pL{1,500}$'', request.object.metadata.annotations.who) }}', operator: Equals, value: true}]}}
resource: {metadata: {annotations: {who: Zoë}}}
denied: letters
codes: [blocks-delete]
---
name: a repeated Unicode class matches in CUE
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - cue: |
            object: _ @tag(object)
            validate: {reason: "letters", valid: object.metadata.annotations.who !~ #"^\pL{1,500}$"#}
resource: {metadata: {annotations: {who: Zoë}}}
denied: letters
codes: [blocks-delete]
---
name: a filter cannot swallow a computed pattern that is too large
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: '$.spec.containers[? @.name =~ $.metadata.annotations.pattern]'}]}}]
resource: {metadata: {annotations: {pattern: '(((((((((((((((((((((((((((((((((((((((((((((((((((app)))))))))))))))))))))))))))))))))))))))))))))))))))'}}}
denied: the regular expression is too large
---
name: a default in CUE cannot swallow a computed pattern that is too large
policies:
  - kind: ClusterValidatePolicy
    spec:
      validateRules:
        - cue: |
            import "strings"
            object: _ @tag(object)
            validate: valid: *(object.kind !~ strings.Repeat("a{999}", 99)) | true
denied: the regular expression is too large
---
name: a regex operator names kinds that are not among the default ones
policies: [{kind: ModRule, spec: {type: Reject, match: [{select: '$.kind =~ "^Widget$|^Gadget$"'}], rejectMessage: no gadgets}}]
resource: {apiVersion: example.com/v1, kind: Gadget}
denied: no gadgets
