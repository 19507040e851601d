name: a waiver skips a namespace
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ClusterPolicy, name: p1}], namespaces: ['def*']}}
rules: [{validate: {message: nope, deny: {}}}]
patch: []
codes: [difference]
---
name: and no other
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ClusterPolicy, name: p1}], namespaces: [shop]}}
rules: [{validate: {message: nope, deny: {}}}]
denied: nope
codes: [difference]
---
name: it skips objects
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ClusterPolicy, name: p1}], objects: [{apiVersion: v1, kind: Pod, namespace: default, name: web}]}}
rules: [{validate: {message: nope, deny: {}}}]
patch: []
codes: [difference]
---
name: and no others
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ClusterPolicy, name: p1}], objects: [{kind: Pod, name: db}, {kind: Service}, {kind: Pod, namespace: shop}, {apiVersion: a/v1, kind: Pod}]}}
rules: [{validate: {message: nope, deny: {}}}]
denied: nope
codes: [difference]
---
name: it is for the policies that it names
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: Policy, name: p1}, {kind: ClusterPolicy, name: p}], namespaces: ['*']}}
rules: [{validate: {message: nope, deny: {}}}]
warns: PolicyWaiver p0 names no rule of these policies
denied: nope
---
name: and for the rules that it names
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ClusterPolicy, name: 'p?', rules: [r0]}], namespaces: ['*']}}
rules:
  - mutate: {patchStrategicMerge: {a: b}}
  - mutate: {patchStrategicMerge: {c: d}}
has: {/a: null, /c: d}
---
name: with their copies for controllers
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ClusterPolicy, name: p1, rules: [r0]}], namespaces: ['*']}}
rules: [{validate: {message: nope, deny: {}}}]
resource: {apiVersion: apps/v1, kind: Deployment, spec: {template: {spec: {}}}}
patch: []
codes: [difference]
---
name: it holds until it expires
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ClusterPolicy, name: p1}], namespaces: ['*'], expires: '2999-01-01T00:00:00Z'}}
rules: [{validate: {message: nope, deny: {}}}]
patch: []
codes: [difference]
---
name: and no longer
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ClusterPolicy, name: p1}], namespaces: ['*'], expires: '2020-01-01T00:00:00+02:00'}}
warns: PolicyWaiver p0 has expired
rules: [{validate: {message: nope, deny: {}}}]
denied: nope
---
name: a date alone is no time
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ClusterPolicy, name: p1}], namespaces: ['*'], expires: '2030-01-01'}}
invalid: 'spec.expires: must be a time'
---
name: a waiver of nothing is refused
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ClusterPolicy, name: p1}]}}
invalid: needs namespaces or objects
---
name: so is a misspelt kind
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: Modrule, name: a}], namespaces: [a]}}
invalid: did you mean `ModRule`?
---
name: a waived rule cannot fail
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: OverridePolicy, namespace: default, name: p1}], namespaces: [default]}}
  - {kind: OverridePolicy, spec: {resourceSelectors: [{apiVersion: v1, kind: Pod, namespace: default}], overrideRules: [{overriders: {plaintext: [{op: remove, path: /metadata/nope}]}}]}}
patch: []
---
name: an instance is waived under its own name
policies:
  - {kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ClusterTemplatePolicy, name: p1}], namespaces: [default]}}
  - {kind: ClusterTemplatePolicy, spec: {template: no-external-ips}}
resource: {kind: Service, spec: {externalIPs: [192.0.2.1]}}
patch: []
---
name: an exception from a named namespace is honoured
policies:
  - {kind: PolicyException, metadata: {namespace: admin}, spec: {exceptions: [{policyName: p1, ruleNames: ['r*']}], match: {any: [{resources: {kinds: [Pod], names: ['w*']}}]}}}
flags: --exception-namespace admin
rules: [{validate: {message: nope, deny: {}}}]
patch: []
codes: [difference]
---
name: one from another is not, and says so
policies:
  - {kind: PolicyException, metadata: {namespace: default}, spec: {exceptions: [{policyName: p1, ruleNames: ['r*']}], match: {any: [{resources: {kinds: [Pod], names: ['w*']}}]}}}
flags: --exception-namespace admin
rules: [{validate: {message: nope, deny: {}}}]
warns: --exception-namespace default
denied: nope
---
name: its conditions must hold
policies:
  - {kind: PolicyException, metadata: {namespace: admin}, spec: {exceptions: [{policyName: p1, ruleNames: ['r*']}], match: {any: [{resources: {kinds: [Pod], names: ['w*']}}]}, conditions: {all: [{key: '{{request.object.metadata.labels.app}}', operator: Equals, value: db}]}}}
flags: --exception-namespace admin
rules: [{validate: {message: nope, deny: {}}}]
denied: nope
codes: [difference]
---
name: and can read images
policies:
  - {kind: PolicyException, metadata: {namespace: admin}, spec: {exceptions: [{policyName: p1, ruleNames: ['r*']}], match: {any: [{resources: {kinds: [Pod], names: ['w*']}}]}, conditions: {any: [{key: '{{images.containers.app.tag}}', operator: Equals, value: '1'}]}}}
flags: --exception-namespace admin
rules: [{validate: {message: nope, deny: {}}}]
patch: []
codes: [difference]
---
name: one that cannot be tested is not honoured
policies:
  - {kind: PolicyException, metadata: {namespace: admin}, spec: {exceptions: [{policyName: p1, ruleNames: ['r*']}], match: {any: [{resources: {kinds: [Pod], names: ['w*']}}]}, conditions: {all: [{key: '{{request.object.nope}}', operator: Equals, value: a}]}}}
flags: --exception-namespace admin
rules: [{validate: {message: nope, deny: {}}}]
warns: PolicyException admin/p0 was not honoured
denied: nope
---
name: an exception for a user is not for nobody
policies:
  - {kind: PolicyException, metadata: {namespace: admin}, spec: {exceptions: [{policyName: p1, ruleNames: [r0]}], match: {any: [{resources: {kinds: [Pod]}, subjects: [{kind: User, name: a}]}]}}}
flags: --exception-namespace admin
rules: [{validate: {message: nope, deny: {}}}]
denied: nope
codes: [difference]
---
name: it must name the copies for controllers, as in Kyverno
policies:
  - {kind: PolicyException, metadata: {namespace: admin}, spec: {exceptions: [{policyName: p1, ruleNames: [r0]}], match: {any: [{resources: {kinds: [Deployment]}}]}}}
flags: --exception-namespace admin
rules: [{validate: {message: nope, deny: {}}}]
resource: {apiVersion: apps/v1, kind: Deployment, spec: {template: {spec: {}}}}
denied: autogen-r0
codes: [difference]
---
name: a name is not a prefix
policies: [{kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ClusterPolicy, name: p1}], objects: [{kind: Pod, name: web}]}}]
rules: [{mutate: {patchStrategicMerge: {a: b}}}]
resource: {metadata: {name: null, generateName: web}}
has: {/a: b}
---
name: any namespace is not none
policies: [{kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ClusterPolicy, name: p1}], objects: [{kind: '*', namespace: '*'}]}}]
rules: [{match: {resources: {kinds: [PersistentVolume]}}, validate: {message: nope, deny: {}}}]
resource: {kind: PersistentVolume}
denied: nope
codes: [difference]
---
name: a waiver cannot name a policy of the API server's
policies: [{kind: PolicyWaiver, spec: {reason: a, policies: [{kind: ValidatingAdmissionPolicy, name: a}], namespaces: [default]}}]
invalid: the API server runs a ValidatingAdmissionPolicy, so Stile cannot waive it
