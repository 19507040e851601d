name: a tree that the object fits passes
rules: [{validate: {assert: {object: {metadata: {name: web, labels: {app: {}}}}, operation: CREATE}}}]
patch: []
---
name: a denial has the message and the path
rules: [{validate: {message: Name it api., assert: {object: {metadata: {name: api}}}}}]
denied: "Name it api. rule r0 failed at path /object/metadata/name/"
---
name: a missing key fails, though its subtree is empty
rules: [{validate: {assert: {object: {metadata: {labels: {team: {}}}}}}}]
denied: failed at path /object/metadata/labels/team/
---
name: a key under a scalar fails
rules: [{validate: {assert: {object: {kind: {a: Pod}}}}}]
denied: failed at path /object/kind/a/
---
name: a value has no wildcards
rules: [{validate: {assert: {object: {metadata: {name: '*'}}}}}]
denied: failed at path /object/metadata/name/
---
name: in an expression a missing key is null
rules: [{validate: {assert: {object: {spec: {(hostPID): null, "(not_null(hostPID, 'unset'))": unset}}}}}]
patch: []
---
name: an expression at the top reads the request
rules: [{validate: {assert: {"(length(object.spec.containers) > `2`)": true}}}]
denied: failed at path /(length(object.spec.containers) > `2`)/
---
name: a list must have just those items
rules: [{validate: {assert: {object: {spec: {containers: [{name: a}]}}}}}]
resource: {spec: {containers: [{name: a}, {name: b}]}}
denied: failed at path /object/spec/containers/
---
name: a tilde takes each item, and can name its index
rules: [{validate: {assert: {object: {spec: {~at.containers: {"($at == `0` || name == 'b')": true}}}}}}]
resource: {spec: {containers: [{name: a}, {name: b}, {name: c}]}}
denied: failed at path /object/spec/~at.containers/2/
---
name: a tilde takes each value of a map, and can name its key
rules: [{validate: {assert: {object: {metadata: {~key.labels: ($key)}}}}}]
resource: {metadata: {labels: {app: app, tier: tier}}}
patch: []
---
name: an arrow names a value for its subtree, in filters too
rules: [{validate: {assert: {object->pod: {spec: {"(containers[?name == $pod.metadata.name] | length(@))": 1}}}}}]
resource: {spec: {containers: [{name: web}, {name: b}]}}
patch: []
---
name: a context entry is a variable
rules:
  - context: [{name: sizes, variable: {value: [small, large]}}]
    validate: {assert: {object: {metadata: {labels: {size: {"(contains($sizes, @))": true}}}}}}
resource: {metadata: {labels: {size: huge}}}
denied: failed at path /object/metadata/labels/size/
---
name: backslashes keep parentheses as text
rules: [{validate: {assert: {object: {metadata: {annotations: {note: '\(draft)\'}}}}}}]
resource: {metadata: {annotations: {note: (draft)}}}
patch: []
---
name: an update may keep a violation
rules: [{validate: {assert: {object: {spec: {~.containers: {image: 'app:1'}}}}}}]
resource: {metadata: {labels: {new: label}}, spec: {containers: [{name: a, image: 'app:2'}]}}
old: {spec: {containers: [{name: a, image: 'app:2'}]}}
patch: []
---
name: an update cannot add one
rules: [{validate: {assert: {object: {spec: {~.containers: {image: 'app:1'}}}}}}]
resource: {spec: {containers: [{name: a, image: 'app:2'}, {name: b, image: 'app:2'}]}}
old: {spec: {containers: [{name: a, image: 'app:2'}, {name: b, image: 'app:1'}]}}
denied: failed at path /object/spec/~.containers/1/image/
---
name: an update may keep what an expression fails for
rules: [{validate: {assert: {object: {spec: {~.containers: {"(starts_with(image, 'own.io/'))": true}}}}}}]
resource: {spec: {containers: [{name: a, image: old.io/app, args: [new]}]}}
old: {spec: {containers: [{name: a, image: old.io/app}]}}
patch: []
---
name: an update cannot make an expression fail for something else
rules: [{validate: {assert: {object: {spec: {~.containers: {"(starts_with(image, 'own.io/'))": true}}}}}}]
resource: {spec: {containers: [{name: a, image: other.io/miner}]}}
old: {spec: {containers: [{name: a, image: old.io/app}]}}
denied: failed at path /object/spec/~.containers/0/
---
name: nor can it add to a list that one expression reads, by way of a variable either
rules: [{validate: {assert: {object: {spec->spec: {"(length($spec.containers[?image == 'bad']) == `0`)": true}}}}}]
resource: {spec: {containers: [{name: a, image: bad}, {name: b, image: bad}]}}
old: {spec: {containers: [{name: a, image: bad}]}}
denied: failed at path /object/spec->spec/
---
name: a tree about the object blocks no deletion
rules: [{validate: {assert: {object: {metadata: {name: api}}}}}]
flags: --operation DELETE
patch: []
---
name: a controller is judged by its pod template, with its own namespace
rules: [{validate: {assert: {object: {metadata: {namespace: shop}}, (object.spec.hostname): a}}}]
resource: {apiVersion: apps/v1, kind: Deployment, metadata: {namespace: shop}, spec: {containers: null, template: {spec: {hostname: b}}}}
codes: [difference]
denied: rule autogen-r0 failed at path /(object.spec.hostname)/
---
name: a variable that nothing defines is invalid
rules: [{validate: {assert: {object: {kind: ($wanted)}}}}]
invalid: "`$wanted` is no context entry"
---
name: a part of the request that a tree cannot read is named
rules: [{validate: {assert: {namespaceLabels: {a: b}}}}]
invalid: "cannot read `namespaceLabels`"
---
name: a tree stands alone
rules: [{validate: {assert: {object: {}}, deny: {}}}]
invalid: cannot have assert beside
---
name: a context entry of a tree needs a name that a variable can have
rules: [{context: [{name: two-words, variable: {value: a}}], validate: {assert: {object: {}}}}]
invalid: "`two-words` must be one word"
---
name: a variable in braces has no dollar names
rules: [{validate: {deny: {conditions: [{key: '{{ $a }}', operator: Equals, value: a}]}}}]
invalid: unexpected character '$'
