# CleanupPolicy and ClusterCleanupPolicy.
name: what matches is deleted, and its request is left alone
cleanup: {}
deleted: true
patch: []
---
name: conditions read the object as target, and so does the context
cleanup:
  context:
    - {name: team, apiCall: {urlPath: "/api/v1/namespaces/{{ target.metadata.namespace }}", jmesPath: metadata.labels.team}}
  conditions:
    all:
      - {key: "{{ target.metadata.labels.app }}", operator: Equals, value: web}
      - {key: "{{ team }}", operator: Equals, value: gone}
      - {key: "{{ images.containers.proxy.tag }}", operator: Equals, value: "2"}
resource: {metadata: {namespace: shop}}
cluster: [{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: gone}}}]
deleted: true
---
name: a condition that does not hold spares
cleanup: {conditions: {any: [{key: "{{ target.metadata.name }}", operator: Equals, value: db}]}}
deleted: false
---
name: an error in a condition spares, and denies nothing
cleanup: {conditions: {all: [{key: "{{ target.status.phase }}", operator: NotEquals, value: Running}]}}
deleted: false
errs: spec.conditions.all[0].key
---
name: a default does not make up for a look-up that failed
cleanup:
  context: [{name: users, apiCall: {service: {url: "http://127.0.0.1:1/users"}, default: 0}}]
  conditions: {all: [{key: "{{ users }}", operator: Equals, value: 0}]}
warns: 127.0.0.1
deleted: false
errs: the object is spared
---
name: an empty any deletes nothing
cleanup: {conditions: {any: []}}
warns: is empty, so nothing is deleted
deleted: false
---
name: operations do not narrow an exclusion
cleanup: {exclude: {any: [{resources: {names: [web], operations: [DELETE]}}]}}
warns: operations have no effect
deleted: false
---
name: an exclusion by namespaceSelector spares Namespaces too
cleanup:
  match: {any: [{resources: {kinds: [Namespace]}}]}
  exclude: {any: [{resources: {namespaceSelector: {matchLabels: {app: web}}}}]}
resource: {kind: Namespace, spec: null}
deleted: false
---
name: a Namespace can be deleted
cleanup: {match: {any: [{resources: {kinds: [Namespace]}}]}}
resource: {kind: Namespace, spec: null}
deleted: true
---
name: the name of a built-in kind does not reach another group's
cleanup: {match: {any: [{resources: {kinds: [Service]}}]}}
resource: {apiVersion: serving.knative.dev/v1, kind: Service}
deleted: false
---
name: kube-public is spared
cleanup: {}
resource: {metadata: {namespace: kube-public}}
deleted: false
---
name: a CleanupPolicy keeps to its namespace
policies:
  - {kind: CleanupPolicy, metadata: {namespace: shop}, spec: {schedule: "@daily", match: {any: [{resources: {kinds: [Pod]}}]}}}
deleted: false
---
name: a CleanupPolicy cannot delete what has no namespace
policies:
  - {kind: CleanupPolicy, spec: {schedule: "@daily", match: {any: [{resources: {kinds: [Node]}}]}}}
invalid: a Node has no namespace, and this policy deletes only in its own
---
name: a CleanupPolicy names no namespaces
policies:
  - {kind: CleanupPolicy, spec: {schedule: "@daily", match: {any: [{resources: {kinds: [Pod], namespaces: [a]}}]}}}
invalid: is only for a ClusterCleanupPolicy
---
name: a schedule has five fields
cleanup: {schedule: "0 0 * * * *"}
invalid: "spec.schedule: must be the five fields of cron"
---
name: an empty exclude is not taken for none
cleanup: {exclude: {}}
invalid: "spec.exclude: needs a filter under any or all"
---
name: exclude may not undo match
cleanup: {exclude: {any: [{resources: {kinds: [Pod]}}]}}
invalid: excludes all that one filter of `match` matches
---
name: no user asks for a cleanup
cleanup: {exclude: {any: [{clusterRoles: [admin]}]}}
invalid: may not have subjects, roles or clusterRoles
---
name: an empty selector is refused
cleanup: {match: {any: [{resources: {kinds: [Pod], selector: {matchLabels: {}}}}]}}
invalid: has a selector with no requirement
---
name: a wildcard kind is refused
cleanup: {match: {any: [{resources: {kinds: ["*"]}}]}}
invalid: must name each kind that it deletes
---
name: a subresource is refused
cleanup: {match: {any: [{resources: {kinds: [Pod/status]}}]}}
invalid: is a subresource
---
name: a configMap entry is refused
cleanup: {context: [{name: a, configMap: {name: a}}]}
invalid: takes no configMap
---
name: a template cannot give one
template: |
  apiVersion: kyverno.io/v2
  kind: ClusterCleanupPolicy
  spec: {schedule: "@daily", match: {any: [{resources: {kinds: [Pod]}}]}}
parameters: {}
invalid: a template cannot give a ClusterCleanupPolicy
