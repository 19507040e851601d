name: a rule cannot both mutate and validate
rules: [{mutate: {patchStrategicMerge: {a: b}}, validate: {pattern: {a: b}}}]
invalid: 'spec.rules[0]: needs exactly one of mutate, validate and generate'
---
name: a mutation has one body
rules: [{mutate: {patchStrategicMerge: {a: b}, patchesJson6902: '[]'}}]
invalid: 'spec.rules[0].mutate: needs exactly one of patchStrategicMerge, patchesJson6902 and foreach'
---
name: a check needs a body
rules: [{validate: {message: a}}]
invalid: 'spec.rules[0].validate: needs exactly one of pattern, anyPattern, deny and foreach'
---
name: a merge must be a map
rules: [{mutate: {patchStrategicMerge: [a]}}]
invalid: 'spec.rules[0].mutate.patchStrategicMerge: must be a map'
---
name: a JSON patch must be a list
rules: [{mutate: {patchesJson6902: '{op: add, path: /a, value: 1}'}}]
invalid: 'spec.rules[0].mutate.patchesJson6902: must be a list of operations'
---
name: a pattern cannot have a default
rules: [{validate: {pattern: {spec: {containers: [{+(tty): true}]}}}}]
invalid: '`+(tty)` is only for patchStrategicMerge'
---
name: an existence anchor takes a list of maps
rules: [{validate: {pattern: {spec: {^(containers): {name: a}}}}}]
invalid: '`^(containers)` takes a list of maps'
---
name: a loop needs a list
rules: [{validate: {foreach: [{pattern: {a: b}}]}}]
invalid: 'spec.rules[0].validate.foreach[0].list: is required'
---
name: a list takes no braces
rules: [{validate: {foreach: [{list: '{{request.object.t}}', pattern: {a: b}}]}}]
invalid: 'foreach[0].list: is an expression already'
---
name: element exists only inside a loop
rules: [{validate: {pattern: {a: '{{element.name}}'}}}]
invalid: '`element` exists only inside a foreach'
---
name: an unknown function gets a suggestion
rules: [{validate: {pattern: {a: '{{ lenght(request.name) }}'}}}]
invalid: 'unknown function `lenght`; did you mean `length`?'
---
name: a function that cannot work on any input is refused at load
rules: [{validate: {pattern: {a: '{{ to_upper(request.name, request.name) }}'}}}]
invalid: 'pattern.a: 1:1: `to_upper` takes 1 argument, not 2'
---
name: a condition needs a value
rules: [{preconditions: [{key: a, operator: Equals}], validate: {pattern: {a: b}}}]
invalid: 'spec.rules[0].preconditions[0].value: is required'
---
name: a condition on the operation must name one
rules: [{preconditions: [{key: '{{ request.operation }}', operator: AnyIn, value: [CREATE, PATCH]}], validate: {pattern: {a: b}}}]
invalid: 'preconditions[0].value: an operation is CREATE, UPDATE, DELETE or CONNECT'
---
name: a context entry cannot take the name of a built-in variable
rules: [{context: [{name: images, variable: {value: 1}}], validate: {pattern: {a: b}}}]
invalid: 'context[0].name: must be given, and not be that of a built-in variable'
---
name: a context entry has one source
rules: [{context: [{name: a, variable: {value: 1}, configMap: {name: a}}], validate: {pattern: {a: b}}}]
invalid: 'context[0]: needs exactly one of variable, configMap, apiCall, imageRegistry and globalReference'
---
name: a variable needs a value or a jmesPath
rules: [{context: [{name: a, variable: {default: 1}}], validate: {pattern: {a: b}}}]
invalid: 'context[0].variable: needs a value or a jmesPath'
---
name: a variable takes a default only with a jmesPath
rules: [{context: [{name: a, variable: {value: 1, default: 2}}], validate: {pattern: {a: b}}}]
invalid: 'context[0].variable: takes a default only with a jmesPath'
---
name: an apiCall needs a path or a service
rules: [{context: [{name: a, apiCall: {jmesPath: items}}], validate: {pattern: {a: b}}}]
invalid: 'context[0].apiCall: needs exactly one of urlPath and service'
---
name: a match needs kinds
rules: [{match: {any: [{resources: {names: [a]}}]}, validate: {pattern: {a: b}}}]
invalid: 'spec.rules[0].match.any[0].resources.kinds: is required'
---
name: a kind has at most four parts
rules: [{match: {resources: {kinds: [a/v1/B/c/d]}}, validate: {pattern: {a: b}}}]
invalid: 'kinds[0]: `a/v1/B/c/d` is not [[GROUP/]VERSION/]KIND[/SUBRESOURCE]'
---
name: a match takes one of any, all and resources
rules: [{match: {any: [{resources: {kinds: [Pod]}}], resources: {kinds: [Pod]}}, validate: {pattern: {a: b}}}]
invalid: 'spec.rules[0].match: takes only one of any, all and resources'
---
name: a filter takes one of name and names
rules: [{match: {resources: {kinds: [Pod], name: a, names: [b]}}, validate: {pattern: {a: b}}}]
invalid: 'match.resources: takes only one of name and names'
---
name: a Policy cannot name namespaces
policies: [{kind: Policy, spec: {rules: [{name: r, match: {resources: {kinds: [Pod], namespaces: [shop]}}, validate: {pattern: {a: b}}}]}}]
invalid: 'match.resources.namespaces: is only for a ClusterPolicy'
---
name: a filter of users needs background false
rules: [{exclude: {clusterRoles: [admin]}, validate: {pattern: {a: b}}}]
invalid: 'spec.rules[0]: matches or excludes users, so it needs `spec.background: false`'
---
name: a role is named with its namespace
spec: {background: false}
rules: [{match: {resources: {kinds: [Pod]}, roles: [editor]}, validate: {pattern: {a: b}}}]
invalid: 'match.roles: each must be NAMESPACE:NAME'
---
name: a ServiceAccount needs a namespace
spec: {background: false}
rules: [{match: {resources: {kinds: [Pod]}, subjects: [{kind: ServiceAccount, name: a}]}, validate: {pattern: {a: b}}}]
invalid: 'match.subjects[0]: a ServiceAccount needs a namespace'
---
name: a subject is of one of three kinds
spec: {background: false}
rules: [{match: {resources: {kinds: [Pod]}, subjects: [{kind: Team, name: a}]}, validate: {pattern: {a: b}}}]
invalid: 'match.subjects[0]: its kind must be User, Group or ServiceAccount'
