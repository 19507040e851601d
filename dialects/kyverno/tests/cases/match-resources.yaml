# Each rule that matches leaves a key under `ran`.
name: a kind may come with its version and its group
rules:
  - {match: {resources: {kinds: [Widget]}}, mutate: {patchStrategicMerge: {ran: {bare: 1}}}}
  - {match: {resources: {kinds: [v2/Widget]}}, mutate: {patchStrategicMerge: {ran: {version: 1}}}}
  - {match: {resources: {kinds: [example.com/v2/Widget]}}, mutate: {patchStrategicMerge: {ran: {group: 1}}}}
  - {match: {resources: {kinds: [example.org/v2/Widget]}}, mutate: {patchStrategicMerge: {ran: {otherGroup: 1}}}}
  - {match: {resources: {kinds: [Gadget]}}, mutate: {patchStrategicMerge: {ran: {otherKind: 1}}}}
resource: {apiVersion: example.com/v2, kind: Widget}
has: {/ran: {bare: 1, version: 1, group: 1}}
---
name: each part of a kind takes wildcards
rules:
  - {match: {resources: {kinds: ['*']}}, mutate: {patchStrategicMerge: {ran: {all: 1}}}}
  - {match: {resources: {kinds: ['Wid*']}}, mutate: {patchStrategicMerge: {ran: {prefix: 1}}}}
  - {match: {resources: {kinds: ['*.com/*/Widge?']}}, mutate: {patchStrategicMerge: {ran: {group: 1}}}}
  - {match: {resources: {kinds: ['*.org/*/*']}}, mutate: {patchStrategicMerge: {ran: {otherGroup: 1}}}}
  - {match: {resources: {kinds: ['Widget?']}}, mutate: {patchStrategicMerge: {ran: {longer: 1}}}}
resource: {apiVersion: example.com/v2, kind: Widget}
has: {/ran: {all: 1, prefix: 1, group: 1}}
---
name: a request for a subresource matches only the rules that name it
rules:
  - {match: {resources: {kinds: [Widget]}}, mutate: {patchStrategicMerge: {ran: {parent: 1}}}}
  - {match: {resources: {kinds: [Widget/status]}}, mutate: {patchStrategicMerge: {ran: {bare: 1}}}}
  - {match: {resources: {kinds: [v2/Widget/status]}}, mutate: {patchStrategicMerge: {ran: {version: 1}}}}
  - {match: {resources: {kinds: [example.com/v2/Widget/status]}}, mutate: {patchStrategicMerge: {ran: {group: 1}}}}
  - {match: {resources: {kinds: ['*/status']}}, mutate: {patchStrategicMerge: {ran: {anyKind: 1}}}}
  - {match: {resources: {kinds: [Widget/scale]}}, mutate: {patchStrategicMerge: {ran: {other: 1}}}}
resource: {apiVersion: example.com/v2, kind: Widget}
flags: --operation UPDATE --subresource status
has: {/ran: {bare: 1, version: 1, group: 1, anyKind: 1}}
---
name: a rule for a subresource leaves the object itself alone
rules: [{match: {resources: {kinds: [Pod/status]}}, validate: {deny: {}}}]
patch: []
---
name: a mutation of Pods covers an ephemeral container that is added later
rules: [{mutate: {patchStrategicMerge: {spec: {ephemeralContainers: [{(name): '*', image: 'mirror/debug:1'}]}}}}]
resource: {spec: {ephemeralContainers: [{name: debug, image: 'debug:1'}]}}
old: {}
flags: --subresource ephemeralcontainers
patch: [{op: replace, path: /spec/ephemeralContainers/0/image, value: 'mirror/debug:1'}]
---
name: one name of a list is enough, and a name takes wildcards and minds its case
rules:
  - {match: {resources: {kinds: [Pod], names: [db, 'w?b']}}, mutate: {patchStrategicMerge: {ran: {list: 1}}}}
  - {match: {resources: {kinds: [Pod], name: 'we*'}}, mutate: {patchStrategicMerge: {ran: {single: 1}}}}
  - {match: {resources: {kinds: [Pod], names: [we, Web, 'web?']}}, mutate: {patchStrategicMerge: {ran: {near: 1}}}}
has: {/ran: {list: 1, single: 1}}
---
name: generateName stands in while there is no name
rules: [{match: {resources: {kinds: [Pod], names: ['job-*']}}, mutate: {patchStrategicMerge: {ran: 1}}}]
resource: {metadata: {name: null, generateName: job-}}
has: {/ran: 1}
---
name: generateName does not count beside a name
rules: [{match: {resources: {kinds: [Pod], names: ['job-*']}}, mutate: {patchStrategicMerge: {ran: 1}}}]
resource: {metadata: {generateName: job-}}
patch: []
---
name: namespaces are matched by name or by wildcard
rules:
  - {match: {resources: {kinds: [Pod], namespaces: [bank, shop-1]}}, mutate: {patchStrategicMerge: {ran: {exact: 1}}}}
  - {match: {resources: {kinds: [Pod], namespaces: ['shop-*']}}, mutate: {patchStrategicMerge: {ran: {wild: 1}}}}
  - {match: {resources: {kinds: [Pod], namespaces: [shop]}}, mutate: {patchStrategicMerge: {ran: {prefix: 1}}}}
resource: {metadata: {namespace: shop-1}}
has: {/ran: {exact: 1, wild: 1}}
---
name: a Namespace is matched by its own name, and never by a namespaceSelector
rules:
  - {match: {resources: {kinds: [Namespace], namespaces: [web]}}, mutate: {patchStrategicMerge: {ran: {own: 1}}}}
  - {match: {resources: {kinds: [Namespace], namespaces: [default]}}, mutate: {patchStrategicMerge: {ran: {other: 1}}}}
  - {match: {resources: {kinds: [Namespace], namespaceSelector: {matchLabels: {app: web}}}}, mutate: {patchStrategicMerge: {ran: {labels: 1}}}}
resource: {kind: Namespace, spec: null}
has: {/ran: {own: 1}}
---
name: every annotation of a filter must be there, with wildcards in keys and values
rules:
  - {match: {resources: {kinds: [Pod], annotations: {a.io/team: shop, tier: '?'}}}, mutate: {patchStrategicMerge: {ran: {both: 1}}}}
  - {match: {resources: {kinds: [Pod], annotations: {'a.io/*': 's*'}}}, mutate: {patchStrategicMerge: {ran: {wild: 1}}}}
  - {match: {resources: {kinds: [Pod], annotations: {a.io/team: shop, tier: '2'}}}, mutate: {patchStrategicMerge: {ran: {one: 1}}}}
  - {match: {resources: {kinds: [Pod], annotations: {app: '*'}}}, mutate: {patchStrategicMerge: {ran: {label: 1}}}}
resource: {metadata: {annotations: {a.io/team: shop, tier: '1'}}}
has: {/ran: {both: 1, wild: 1}}
---
name: matchLabels takes wildcards in keys and values
rules:
  - {match: {resources: {kinds: [Pod], selector: {matchLabels: {app: web}}}}, mutate: {patchStrategicMerge: {ran: {exact: 1}}}}
  - {match: {resources: {kinds: [Pod], selector: {matchLabels: {'a*': 'w*'}}}}, mutate: {patchStrategicMerge: {ran: {wild: 1}}}}
  - {match: {resources: {kinds: [Pod], selector: {matchLabels: {app: 'd*'}}}}, mutate: {patchStrategicMerge: {ran: {other: 1}}}}
  - {match: {resources: {kinds: [Pod], selector: {matchLabels: {app: web, team: '*'}}}}, mutate: {patchStrategicMerge: {ran: {absent: 1}}}}
has: {/ran: {exact: 1, wild: 1}}
---
name: matchExpressions has Kubernetes' four operators
rules:
  - match:
      resources:
        kinds: [Pod]
        selector:
          matchExpressions:
            - {key: app, operator: In, values: [db, web]}
            - {key: team, operator: NotIn, values: [bank]}
            - {key: app, operator: Exists}
            - {key: team, operator: DoesNotExist}
    mutate: {patchStrategicMerge: {ran: {holding: 1}}}
  - match:
      any:
        - resources: {kinds: [Pod], selector: {matchExpressions: [{key: app, operator: In, values: [db]}]}}
        - resources: {kinds: [Pod], selector: {matchExpressions: [{key: app, operator: NotIn, values: [web]}]}}
        - resources: {kinds: [Pod], selector: {matchExpressions: [{key: team, operator: Exists}]}}
        - resources: {kinds: [Pod], selector: {matchExpressions: [{key: app, operator: DoesNotExist}]}}
    mutate: {patchStrategicMerge: {ran: {failing: 1}}}
has: {/ran: {holding: 1}}
---
name: a namespaceSelector reads the labels of the namespace, and not those of the object
rules:
  - {match: {resources: {kinds: [Pod], namespaceSelector: {matchLabels: {stage: prod}}}}, mutate: {patchStrategicMerge: {ran: {stage: 1}}}}
  - {match: {resources: {kinds: [Pod], namespaceSelector: {matchLabels: {app: web}}}}, mutate: {patchStrategicMerge: {ran: {app: 1}}}}
cluster: [{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {stage: prod}}}]
has: {/ran: {stage: 1}}
---
name: a mutation runs on UPDATE unless its operations leave that out
rules:
  - {mutate: {patchStrategicMerge: {ran: {default: 1}}}}
  - {match: {resources: {kinds: [Pod], operations: [CREATE]}}, mutate: {patchStrategicMerge: {ran: {create: 1}}}}
  - {match: {resources: {kinds: [Pod], operations: [UPDATE]}}, mutate: {patchStrategicMerge: {ran: {update: 1}}}}
  - {exclude: {resources: {operations: [UPDATE]}}, mutate: {patchStrategicMerge: {ran: {excluded: 1}}}}
old: {}
has: {/ran: {default: 1, update: 1}}
---
name: a mutation does not run on DELETE
rules: [{mutate: {patchStrategicMerge: {ran: '{{request.object.nope}}'}}}]
flags: --operation DELETE
patch: []
---
name: a deny runs on DELETE by default
rules: [{validate: {message: 'no {{request.operation}}', allowExistingViolations: false, deny: {}}}]
flags: --operation DELETE
denied: 'r0: no DELETE'
---
name: a deny runs on CONNECT unless its operations leave that out
rules:
  - {match: {resources: {kinds: [Pod/exec]}}, validate: {message: 'no {{request.operation}}', deny: {}}}
  - {match: {resources: {kinds: [Pod/exec], operations: [CREATE]}}, validate: {message: unlisted, deny: {}}}
  - {match: {resources: {kinds: [Pod/exec], operations: [CONNECT]}}, validate: {message: listed, deny: {}}}
flags: --operation CONNECT --subresource exec
denied: "r0: no CONNECT\n  r2: listed"
---
name: any needs one filter, all needs each, and a filter needs each of its fields
rules:
  - {match: {any: [{resources: {kinds: [Secret]}}, {resources: {kinds: [Pod]}}]}, mutate: {patchStrategicMerge: {ran: {any: 1}}}}
  - match: {all: [{resources: {kinds: [Pod], names: [web]}}, {resources: {kinds: [Pod], namespaces: [default]}}]}
    mutate: {patchStrategicMerge: {ran: {all: 1}}}
  - match: {all: [{resources: {kinds: [Pod], names: [web]}}, {resources: {kinds: [Pod], namespaces: [shop]}}]}
    mutate: {patchStrategicMerge: {ran: {oneOfAll: 1}}}
  - match: {any: [{resources: {kinds: [Pod], names: [db]}}, {resources: {kinds: [Secret], names: [web]}}]}
    mutate: {patchStrategicMerge: {ran: {crossed: 1}}}
has: {/ran: {any: 1, all: 1}}
---
name: exclude takes any, all or one filter
rules:
  - {exclude: {resources: {names: [web]}}, mutate: {patchStrategicMerge: {ran: {bare: 1}}}}
  - {exclude: {any: [{resources: {names: [db]}}, {resources: {namespaces: [default]}}]}, mutate: {patchStrategicMerge: {ran: {any: 1}}}}
  - {exclude: {all: [{resources: {names: [web]}}, {resources: {namespaces: [default]}}]}, mutate: {patchStrategicMerge: {ran: {all: 1}}}}
  - {exclude: {all: [{resources: {names: [db]}}, {resources: {namespaces: [default]}}]}, mutate: {patchStrategicMerge: {ran: {oneOfAll: 1}}}}
  - {exclude: {resources: {names: [db], namespaces: [default]}}, mutate: {patchStrategicMerge: {ran: {oneField: 1}}}}
  - {exclude: {resources: {}}, mutate: {patchStrategicMerge: {ran: {empty: 1}}}}
has: {/ran: {oneOfAll: 1, oneField: 1, empty: 1}}
---
name: a rule is matched against the object as the rules before it have left it
rules:
  - {match: {resources: {kinds: [Pod], selector: {matchLabels: {app: db}}}}, mutate: {patchStrategicMerge: {ran: {early: 1}}}}
  - mutate: {patchStrategicMerge: {metadata: {labels: {app: db}}}}
  - {match: {resources: {kinds: [Pod], selector: {matchLabels: {app: db}}}}, mutate: {patchStrategicMerge: {ran: {late: 1}}}}
  - {match: {resources: {kinds: [Pod], selector: {matchLabels: {app: web}}}}, mutate: {patchStrategicMerge: {ran: {stale: 1}}}}
has: {/ran: {late: 1}}
---
name: a Policy sees only its own namespace
policies:
  - {kind: Policy, metadata: {namespace: shop}, spec: {rules: [{name: r, match: {resources: {kinds: [Pod]}}, mutate: {patchStrategicMerge: {ran: {shop: 1}}}}]}}
  - {kind: Policy, metadata: {namespace: bank}, spec: {rules: [{name: r, match: {resources: {kinds: [Pod]}}, mutate: {patchStrategicMerge: {ran: {bank: 1}}}}]}}
resource: {metadata: {namespace: shop}}
has: {/ran: {shop: 1}}
---
name: subjects match a user or a group, with wildcards
spec: {background: false}
rules:
  - {match: {resources: {kinds: [Pod]}, subjects: [{kind: User, name: bob}, {kind: User, name: 'al*'}]}, mutate: {patchStrategicMerge: {ran: {user: 1}}}}
  - {match: {resources: {kinds: [Pod]}, subjects: [{kind: Group, name: ops}]}, mutate: {patchStrategicMerge: {ran: {group: 1}}}}
  - {match: {resources: {kinds: [Pod]}, subjects: [{kind: Group, name: alice}, {kind: User, name: ops}]}, mutate: {patchStrategicMerge: {ran: {crossed: 1}}}}
  - {exclude: {subjects: [{kind: Group, name: dev}]}, mutate: {patchStrategicMerge: {ran: {excluded: 1}}}}
flags: --as alice --as-group dev --as-group ops
has: {/ran: {user: 1, group: 1}}
---
name: a ServiceAccount is matched by its namespace and its name
spec: {background: false}
rules:
  - {match: {resources: {kinds: [Pod]}, subjects: [{kind: ServiceAccount, namespace: ci, name: deploy}]}, mutate: {patchStrategicMerge: {ran: {own: 1}}}}
  - {match: {resources: {kinds: [Pod]}, subjects: [{kind: ServiceAccount, namespace: cd, name: deploy}]}, mutate: {patchStrategicMerge: {ran: {other: 1}}}}
flags: --as system:serviceaccount:ci:deploy
has: {/ran: {own: 1}}
---
name: roles and clusterRoles match what the requester or their group is bound to
spec: {background: false}
rules:
  - {match: {resources: {kinds: [Pod]}, roles: ['default:editor']}, mutate: {patchStrategicMerge: {ran: {role: 1}}}}
  - {match: {resources: {kinds: [Pod]}, roles: ['shop:editor']}, mutate: {patchStrategicMerge: {ran: {elsewhere: 1}}}}
  - {match: {resources: {kinds: [Pod]}, clusterRoles: [view]}, mutate: {patchStrategicMerge: {ran: {view: 1}}}}
  - {match: {resources: {kinds: [Pod]}, clusterRoles: [admin]}, mutate: {patchStrategicMerge: {ran: {admin: 1}}}}
  - mutate: {patchStrategicMerge: {found: ['{{request.roles}}', '{{request.clusterRoles}}']}}
cluster:
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: a}, roleRef: {kind: Role, name: editor}, subjects: [{kind: User, name: alice}]}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: b}, roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: Group, name: dev}]}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: c}, roleRef: {kind: ClusterRole, name: admin}, subjects: [{kind: User, name: bob}]}
flags: --as alice --as-group dev
has: {/ran: {role: 1, view: 1}, /found: [['default:editor'], [view]]}
---
name: with no user, subjects hold in match and not in exclude
spec: {background: false}
rules:
  - {match: {resources: {kinds: [Pod]}, subjects: [{kind: User, name: bob}]}, mutate: {patchStrategicMerge: {ran: {matched: 1}}}}
  - {exclude: {subjects: [{kind: User, name: bob}]}, mutate: {patchStrategicMerge: {ran: {notExcluded: 1}}}}
has: {/ran: {matched: 1, notExcluded: 1}}
