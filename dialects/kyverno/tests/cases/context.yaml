name: a variable gives its value, the result of its jmesPath, or that on its value
rules:
  - context:
      - {name: a, variable: {value: {size: 3, owner: '{{request.name}}'}}}
      - {name: b, variable: {jmesPath: 'request.object.spec.containers[].name'}}
      - {name: c, variable: {value: {size: 4}, jmesPath: size}}
      - {name: d, variable: {value: '{{request.object.metadata}}', jmesPath: 'labels.{{ `"app"` }}'}}
    mutate: {patchStrategicMerge: {found: ['{{a}}', '{{b}}', '{{c}}', '{{d}}']}}
has: {/found: [{size: 3, owner: web}, [app, proxy], 4, web]}
---
name: a default stands in for null and for an error, and not for false or empty text
rules:
  - context:
      - {name: a, variable: {jmesPath: request.object.nope, default: missing}}
      - {name: b, variable: {jmesPath: request.oldObject, default: 'null in {{request.name}}'}}
      - {name: c, variable: {jmesPath: to_upper(request.object.spec), default: failed}}
      - {name: d, variable: {jmesPath: request.object.t.flag, default: unused}}
      - {name: e, variable: {jmesPath: request.object.t.text, default: unused}}
    mutate: {patchStrategicMerge: {found: ['{{a}}', '{{b}}', '{{c}}', '{{d}}', '{{e}}']}}
resource: {t: {flag: false, text: ''}}
has: {/found: [missing, null in web, failed, false, '']}
---
name: an entry that fails with no default is the rule's error
rules: [{context: [{name: a, variable: {jmesPath: request.object.nope}}], mutate: {patchStrategicMerge: {found: '{{a}}'}}}]
denied: 'context[0].variable.jmesPath: `request.object.nope`: the key `nope` is missing'
---
name: an entry that nothing reads is never loaded
rules:
  - context: [{name: a, variable: {jmesPath: request.object.nope}}, {name: b, configMap: {name: absent, namespace: default}}]
    mutate: {patchStrategicMerge: {ran: 1}}
has: {/ran: 1}
---
name: an entry is not loaded if the preconditions fail first
rules:
  - context: [{name: a, configMap: {name: absent, namespace: default}}]
    preconditions: [{key: '{{request.name}}', operator: Equals, value: db}]
    mutate: {patchStrategicMerge: {found: '{{a.data}}'}}
patch: []
---
name: an entry reads those before it, and may take the name of one
rules:
  - context: [{name: a, variable: {value: 1}}, {name: b, variable: {jmesPath: 'add(a, `1`)'}}, {name: a, variable: {jmesPath: 'multiply(a, `10`)'}}]
    mutate: {patchStrategicMerge: {found: ['{{a}}', '{{b}}']}}
has: {/found: [10, 2]}
---
name: an entry cannot read one after it
rules: [{context: [{name: first, variable: {value: '{{later}}'}}, {name: later, variable: {value: 1}}], mutate: {patchStrategicMerge: {found: '{{first}}'}}}]
invalid: there is no variable `later`
---
name: the entries of one rule are unknown to the next
rules: [{context: [{name: size, variable: {value: 1}}], mutate: {patchStrategicMerge: {a: '{{size}}'}}}, {mutate: {patchStrategicMerge: {b: '{{size}}'}}}]
invalid: there is no variable `size`
---
name: a configMap gives its data and its metadata, from the namespace default if it names none
rules:
  - context: [{name: a, configMap: {name: sizes, namespace: shop}}, {name: b, configMap: {name: sizes}}]
    mutate: {patchStrategicMerge: {found: ['{{a.data.web}}', '{{a.metadata.labels.team}}', '{{b.data.web}}']}}
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: sizes, namespace: shop, labels: {team: sales}}, data: {web: '3'}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: sizes, namespace: default}, data: {web: '4'}}
has: {/found: ['3', sales, '4']}
---
name: a configMap must exist
rules: [{context: [{name: a, configMap: {name: absent, namespace: shop}}], mutate: {patchStrategicMerge: {found: "{{a.data.web || 'none'}}"}}}]
denied: 'context[0].configMap: what it names does not exist'
---
name: an apiCall for an object that is not there is the rule's error
rules: [{context: [{name: a, apiCall: {urlPath: /api/v1/namespaces/default/services/absent}}], mutate: {patchStrategicMerge: {found: '{{a}}'}}}]
denied: 'context[0].apiCall: what it names does not exist'
---
name: an apiCall lists one namespace, or all
rules:
  - context:
      - {name: here, apiCall: {urlPath: '/api/v1/namespaces/{{request.namespace}}/services', jmesPath: 'items[].metadata.name'}}
      - {name: all, apiCall: {urlPath: /api/v1/services}}
    mutate: {patchStrategicMerge: {found: ['{{here}}', '{{sort(all.items[].metadata.name)}}']}}
cluster: [{apiVersion: v1, kind: Service, metadata: {name: a}}, {apiVersion: v1, kind: Service, metadata: {name: b, namespace: shop}}]
has: {/found: [[a], [a, b]]}
---
name: a loop goes over the items of an apiCall, and sees each whole
rules:
  - context: [{name: services, apiCall: {urlPath: /api/v1/services, jmesPath: items}}]
    validate:
      message: '{{element.metadata.name}} has the port'
      foreach: [{list: services, deny: {conditions: [{key: 80, operator: AnyIn, value: '{{element.spec.ports[].port}}'}]}}]
cluster:
  - {apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{port: 443}]}}
  - {apiVersion: v1, kind: Service, metadata: {name: b}, spec: {ports: [{port: 80}]}}
denied: b has the port
---
name: an apiVersion after /apis/ keeps its slash, and a variable at the very start is taken whole
rules:
  - context:
      - {name: a, apiCall: {urlPath: '/apis/{{request.object.t.version}}/namespaces/default/jobs/once', jmesPath: metadata.name}}
      - {name: b, apiCall: {urlPath: '{{request.object.t.path}}/once', jmesPath: kind}}
    mutate: {patchStrategicMerge: {found: ['{{a}}', '{{b}}']}}
resource: {t: {version: batch/v1, path: /apis/batch/v1/namespaces/default/jobs}}
cluster: [{apiVersion: batch/v1, kind: Job, metadata: {name: once}}]
has: {/found: [once, Job]}
---
name: a variable may be a label's key, or a whole selector
rules:
  - context:
      - {name: a, apiCall: {urlPath: '/api/v1/services?labelSelector={{request.object.t.key}}=shop', jmesPath: 'items[].metadata.name'}}
      - {name: b, apiCall: {urlPath: '/api/v1/services?labelSelector={{request.object.t.whole}}', jmesPath: 'items[].metadata.name'}}
      - {name: c, apiCall: {urlPath: '/api/v1/services?fieldSelector=metadata.name={{request.name}}', jmesPath: 'items[].metadata.name'}}
    mutate: {patchStrategicMerge: {found: ['{{a}}', '{{b}}', '{{c}}']}}
resource: {t: {key: a.io/team, whole: 'a.io/team=shop,tier=1'}}
cluster:
  - {apiVersion: v1, kind: Service, metadata: {name: a, labels: {a.io/team: shop}}}
  - {apiVersion: v1, kind: Service, metadata: {name: b, labels: {a.io/team: shop, tier: '1'}}}
  - {apiVersion: v1, kind: Service, metadata: {name: web}}
has: {/found: [[a, b], [b], [web]]}
---
name: a value in a fieldSelector may not hold an operator
rules: [{context: [{name: a, apiCall: {urlPath: '/api/v1/services?fieldSelector=metadata.name={{request.object.t}}'}}], mutate: {patchStrategicMerge: {found: '{{a}}'}}}]
resource: {t: 'a=b'}
denied: 'so it cannot be used in a fieldSelector'
---
name: a value in a labelSelector must be a label value
rules: [{context: [{name: a, apiCall: {urlPath: '/api/v1/services?labelSelector=app={{request.object.t}}'}}], mutate: {patchStrategicMerge: {found: '{{a}}'}}}]
resource: {t: a/b}
denied: '`request.object.t` is not a label value'
---
name: a Policy reads a ConfigMap of its own namespace
policies:
  - kind: Policy
    metadata: {namespace: shop}
    spec: {rules: [{name: r, match: {resources: {kinds: [Pod]}}, context: [{name: a, configMap: {name: sizes, namespace: shop}}], mutate: {patchStrategicMerge: {found: '{{a.data.web}}'}}}]}
resource: {metadata: {namespace: shop}}
cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: sizes, namespace: shop}, data: {web: '3'}}]
has: {/found: '3'}
---
name: a Policy cannot read a ConfigMap of another namespace
policies:
  - kind: Policy
    spec: {rules: [{name: r, match: {resources: {kinds: [Pod]}}, context: [{name: a, configMap: {name: sizes, namespace: '{{request.object.t}}'}}], mutate: {patchStrategicMerge: {found: '{{a.data.web}}'}}}]}
resource: {t: shop}
cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: sizes, namespace: shop}, data: {web: '3'}}]
denied: a namespaced policy may read only its own namespace
---
name: a service whose host is not listed draws a warning at load
rules: [{context: [{name: a, apiCall: {service: {url: 'http://127.0.0.1:1/a'}}}], validate: {pattern: {metadata: {name: web}}}}]
warns: 'every call fails, because the host is not allowed: run Stile with --allow-http-host 127.0.0.1:1'
patch: []
---
name: a call to the cluster cannot reach a Pod's log
rules: [{context: [{name: a, apiCall: {urlPath: '/api/v1/namespaces/default/pods/{{request.name}}/log'}}], mutate: {patchStrategicMerge: {found: '{{a}}'}}}]
denied: 'context[0].apiCall: the path may name no subresource but scale and status'
---
name: a POST to the cluster can create nothing
rules:
  - context: [{name: a, apiCall: {method: POST, urlPath: /api/v1/namespaces/default/configmaps, data: [{key: kind, value: ConfigMap}]}}]
    mutate: {patchStrategicMerge: {found: '{{a}}'}}
denied: the only POST that a policy may send to the cluster is an access review
---
name: a rule can make no more than 256 different look-ups
rules:
  - validate:
      foreach:
        - list: "split('a b c d e f g h i j k l m n o p q', ' ')"
          foreach:
            - list: "split('a b c d e f g h i j k l m n o p', ' ')"
              context: [{name: a, apiCall: {urlPath: '/api/v1/namespaces/{{element0}}/services/{{element1}}', default: none}}]
              deny: {conditions: [{key: '{{a}}', operator: NotEquals, value: none}]}
denied: the limit of 256 look-ups was exceeded
---
name: a bare at sign holds the earlier entries, and no later one
rules:
  - context:
      - {name: a, variable: {value: 1}}
      - {name: b, variable: {jmesPath: '[@.a, @ | a, merge(@).a]'}}
      - {name: c, variable: {jmesPath: 'keys(@)[?length(@) == `1`] | sort(@)'}}
      - {name: d, variable: {jmesPath: '@ | {{ `"a"` }}'}}
    mutate: {patchStrategicMerge: {found: ['{{b}}', '{{c}}', '{{d}}', '{{ @ | a }}']}}
has: {/found: [[1, 1, 1], [a, b], 1, 1]}
---
name: a bare at sign loads only the entries that its expression needs
rules:
  - context:
      - {name: absent, configMap: {name: absent, namespace: default}}
      - {name: a, variable: {value: 1}}
      - {name: b, variable: {jmesPath: '@ | a'}}
      - {name: unread, variable: {value: '{{ @ | later || `0` }}'}}
      - {name: later, configMap: {name: absent, namespace: default}}
    mutate: {patchStrategicMerge: {found: '{{b}}'}}
has: {/found: 1}
---
name: in a loop, a bare at sign holds the entries and the items of the loops around it
rules:
  - context: [{name: a, variable: {value: outer}}]
    validate:
      message: "{{ @ | join(' ', c) }}"
      allowExistingViolations: false
      foreach:
        - list: request.object.spec.containers
          context: [{name: b, variable: {value: inner}}]
          foreach:
            - list: "['last']"
              context: [{name: c, variable: {jmesPath: '@ | [a, b, element0.name, element]'}}]
              deny: {}
denied: outer inner app last
---
name: a list keeps what is read of it through a bare at sign
rules:
  - context:
      - {name: services, apiCall: {urlPath: /api/v1/services}}
      - {name: ports, variable: {jmesPath: '@ | services.items[].spec.ports[].port'}}
      - {name: names, variable: {jmesPath: 'merge(@).services.items[].metadata.name'}}
    mutate: {patchStrategicMerge: {found: ['{{ports}}', '{{names}}']}}
cluster: [{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{port: 443}]}}]
has: {/found: [[443], [a]]}
