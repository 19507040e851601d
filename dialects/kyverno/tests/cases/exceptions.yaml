name: an exception spares only the rules that it names
policies: [{kind: PolicyException, spec: {exceptions: [{policyName: p1, ruleNames: [r0, r2]}], match: {any: [{resources: {kinds: [Pod]}}]}}}]
flags: --exception-namespace default
rules: [{mutate: {patchStrategicMerge: {ran: {r0: 1}}}}, {mutate: {patchStrategicMerge: {ran: {r1: 1}}}}, {validate: {pattern: {a: b}}}]
has: {/ran: {r1: 1}}
---
name: an exception for another policy spares nothing
policies: [{kind: PolicyException, spec: {exceptions: [{policyName: other, ruleNames: ['*']}], match: {any: [{resources: {kinds: [Pod]}}]}}}]
flags: --exception-namespace default
rules: [{validate: {pattern: {a: b}}}]
warns: PolicyException default/p0 names no rule of these policies
denied: rule r0 failed at path /a/
---
name: an exception names a Policy as NAMESPACE/NAME, and a ClusterPolicy by its name alone
policies:
  - {kind: PolicyException, spec: {exceptions: [{policyName: default/a, ruleNames: [r]}, {policyName: b, ruleNames: [r]}], match: {any: [{resources: {kinds: [Pod]}}]}}}
  - {kind: Policy, metadata: {name: a}, spec: {rules: [{name: r, match: &pods {resources: {kinds: [Pod]}}, mutate: {patchStrategicMerge: {ran: {policyA: 1}}}}]}}
  - {kind: Policy, metadata: {name: b}, spec: {rules: [{name: r, match: *pods, mutate: {patchStrategicMerge: {ran: {policyB: 1}}}}]}}
  - {kind: ClusterPolicy, metadata: {name: a}, spec: {rules: [{name: r, match: *pods, mutate: {patchStrategicMerge: {ran: {clusterA: 1}}}}]}}
  - {kind: ClusterPolicy, metadata: {name: b}, spec: {rules: [{name: r, match: *pods, mutate: {patchStrategicMerge: {ran: {clusterB: 1}}}}]}}
flags: --exception-namespace default
has: {/ran: {policyB: 1, clusterA: 1}}
---
name: a star honours the exceptions of every namespace, for objects of any other
policies: [{kind: PolicyException, metadata: {namespace: shop}, spec: {exceptions: [{policyName: p1, ruleNames: [r0]}], match: {any: [{resources: {kinds: [Pod]}}]}}}]
flags: --exception-namespace *
rules: [{validate: {pattern: {a: b}}}]
patch: []
---
name: an exception spares only the objects that all its filters match
policies:
  - kind: PolicyException
    spec: {exceptions: [{policyName: p2, ruleNames: [r0]}], match: {all: [{resources: {selector: {matchLabels: {app: web}}}}, {resources: {namespaces: [default]}}]}}
  - kind: PolicyException
    spec: {exceptions: [{policyName: p2, ruleNames: [r1]}], match: {all: [{resources: {selector: {matchLabels: {app: web}}}}, {resources: {namespaces: [shop]}}]}}
flags: --exception-namespace default
rules: [{mutate: {patchStrategicMerge: {ran: {r0: 1}}}}, {mutate: {patchStrategicMerge: {ran: {r1: 1}}}}]
has: {/ran: {r1: 1}}
---
name: an exception for a group spares its members
policies: [{kind: PolicyException, spec: {background: false, exceptions: [{policyName: p1, ruleNames: [r0]}], match: {any: [{resources: {kinds: [Pod]}, subjects: [{kind: Group, name: ops}]}]}}}]
flags: --exception-namespace default --as alice --as-group ops
rules: [{validate: {pattern: {a: b}}}]
patch: []
---
name: an exception that names a copy spares the controller
policies: [{kind: PolicyException, spec: {exceptions: [{policyName: p1, ruleNames: [autogen-r0]}], match: {any: [{resources: {kinds: [Deployment]}}]}}}]
flags: --exception-namespace default
rules: [{validate: {pattern: {a: b}}}]
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {}}}}
patch: []
---
name: a stored exception that matches users and asks for scans still holds, with a warning
policies: [{kind: PolicyException, spec: {background: true, exceptions: [{policyName: p1, ruleNames: [r0]}], match: {any: [{subjects: [{kind: User, name: ann}]}]}}}]
flags: --exception-namespace default --as ann
rules: [{validate: {pattern: {metadata: {name: db}}}}]
warns: 'spec.match: matches users, whom no scan knows'
patch: []
