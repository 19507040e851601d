name: a sidecar goes in front, in one operation
rules: [{mutate: {patchStrategicMerge: {spec: {containers: [{name: log, image: log}]}}}}]
patch: [{op: add, path: /spec/containers/0, value: {name: log, image: log}}]
---
name: a loop of merges keeps the order, and sends only what differs
rules:
  - mutate:
      foreach:
        - list: request.object.spec.containers
          patchStrategicMerge:
            spec: {containers: [{name: '{{element.name}}', image: 'm.example/{{images.containers."{{element.name}}".path}}:2'}]}
patch:
  - {op: replace, path: /spec/containers/0/image, value: 'm.example/app:2'}
  - {op: replace, path: /spec/containers/1/image, value: 'm.example/proxy:2'}
---
name: a merge that changes nothing sends nothing
rules: [{mutate: {patchStrategicMerge: {spec: {containers: [{(name): '*', +(image): other}]}}}}]
patch: []
---
name: two anchored entries each reach their own containers
rules: [{mutate: {patchStrategicMerge: {spec: {containers: [{(name): '*', tty: true}, {(image): 'proxy:*', stdin: true}]}}}}]
has: {/spec/containers: [{name: app, image: 'app:1', tty: true}, {name: proxy, image: 'proxy:2', tty: true, stdin: true}]}
---
name: a default is decided for each item
rules: [{mutate: {patchStrategicMerge: {spec: {containers: [{(name): '*', +(workingDir): /tmp}]}}}}]
resource: {spec: {containers: [{name: a}, {name: b, workingDir: /own}, {name: c}]}}
has: {/spec/containers: [{name: a, workingDir: /tmp}, {name: b, workingDir: /own}, {name: c, workingDir: /tmp}]}
---
name: a named entry with a default is for that name alone, and adds no item
rules: [{mutate: {patchStrategicMerge: {spec: {containers: [{name: app, +(tty): true}, {name: new, +(tty): true}]}}}}]
has: {/spec/containers: [{name: app, image: 'app:1', tty: true}, {name: proxy, image: 'proxy:2'}]}
---
name: a wildcard name beside an anchor is a condition
rules:
  - mutate: {patchStrategicMerge: {spec: {containers: [{name: '*', +(tty): true}]}}}
  - mutate: {patchStrategicMerge: {spec: {containers: [{name: 'a*', (image): '*:*', stdin: true}]}}}
has: {/spec/containers: [{name: app, image: 'app:1', tty: true, stdin: true}, {name: proxy, image: 'proxy:2', tty: true}]}
---
name: a pasted key cannot cancel a merge
rules: [{mutate: {patchStrategicMerge: {metadata: {labels: {a: b, '{{request.object.spec.hostname}}': c}}}}}]
resource: {spec: {hostname: (none)}}
denied: would be read as an anchor
---
name: a pasted map cannot hold a directive
rules: [{mutate: {patchStrategicMerge: {metadata: {labels: '{{request.object.spec.nodeSelector}}'}}}}]
resource: {spec: {nodeSelector: {$patch: delete}}}
denied: would be read as an anchor
---
name: an anchor can stand around a variable
rules: [{mutate: {patchStrategicMerge: {metadata: {labels: {'+({{request.name}})': a, '+({{request.object.spec.hostname}})': b}}}}}]
resource: {spec: {hostname: app}}
has: {/metadata/labels: {app: web, web: a}}
---
name: items that a name does not find are changed where they are
codes: [difference]
rules:
  - mutate:
      patchStrategicMerge:
        spec:
          tolerations: [{(key): b, effect: NoExecute}]
          containers: [{name: a, volumeMounts: [{(name): w, readOnly: true}]}]
resource:
  spec:
    tolerations: [{key: a}, {key: b}]
    containers: [{name: a, volumeMounts: [{name: v, mountPath: /v}, {name: w, mountPath: /w}]}, {name: b}]
has:
  /spec/tolerations: [{key: a}, {key: b, effect: NoExecute}]
  /spec/containers: [{name: a, volumeMounts: [{name: v, mountPath: /v}, {name: w, mountPath: /w, readOnly: true}]}, {name: b}]
---
name: a condition is never written
rules: [{mutate: {patchStrategicMerge: {metadata: {(labels): {app: 'w*'}}, spec: {(containers): [{name: '*'}], priority: 1}}}}]
patch: [{op: add, path: /spec/priority, value: 1}]
---
name: a global anchor that no item meets cancels the whole merge
rules: [{mutate: {patchStrategicMerge: {spec: {containers: [{<(image): 'other/*'}], priority: 1}}}}]
patch: []
---
name: a port is told by its protocol too
rules: [{mutate: {patchStrategicMerge: {spec: {containers: [{name: a, ports: [{containerPort: 2, protocol: TCP, name: b}, {containerPort: 2, protocol: UDP}]}]}}}}]
resource: {spec: {containers: [{name: a, ports: [{containerPort: 1, protocol: TCP}, {containerPort: 2, protocol: TCP}]}]}}
has:
  /spec/containers/0/ports: [{containerPort: 1, protocol: TCP}, {containerPort: 2, protocol: TCP, name: b}, {containerPort: 2, protocol: UDP}]
---
name: variables of one name are both kept, and both changed
rules: [{mutate: {patchStrategicMerge: {spec: {containers: [{name: a, env: [{name: A, value: x}]}]}}}}]
resource: {spec: {containers: [{name: a, env: [{name: A, value: '1'}, {name: B, value: $(A)}, {name: A, value: '2'}]}]}}
has: {/spec/containers/0/env: [{name: A, value: x}, {name: B, value: $(A)}, {name: A, value: x}]}
---
name: an item with no merge key is an error, and does not empty the list
rules: [{mutate: {patchStrategicMerge: {spec: {containers: [{image: x}]}}}}]
denied: 'rule r0: spec.rules[0].mutate.patchStrategicMerge: /spec/containers is merged by `name`'
---
name: directives delete and replace
rules: [{mutate: {patchStrategicMerge: {metadata: {labels: {$patch: replace, a: b}}, spec: {containers: [{name: app, $patch: delete}, {name: proxy, $patch: replace, tty: true}]}}}}]
has: {/metadata/labels: {a: b}, /spec/containers: [{name: proxy, tty: true}]}
---
name: a label or an annotation becomes text
rules:
  - mutate: {patchStrategicMerge: {metadata: {annotations: {safe: true}}}}
  - mutate: {patchesJson6902: '[{op: replace, path: /metadata/labels/size, value: 3}]'}
has: {/metadata/annotations/safe: 'true', /metadata/labels/size: '3'}
---
name: braces in the object are never evaluated
rules:
  - context: [{name: secret, variable: {value: hidden}}]
    mutate: {patchStrategicMerge: {spec: {a: '{{request.object.spec.text}}', b: 'x{{request.object.spec.text}}', c: '\{{ secret }}'}}}
resource: {spec: {text: '{{ secret }}'}}
has: {/spec/a: '{{ secret }}', /spec/b: 'x{{ secret }}', /spec/c: '{{ secret }}'}
---
name: a value cannot add an operation to a JSON patch
rules:
  - mutate:
      patchesJson6902: |-
        - op: add
          path: /spec/a
          value: {{request.object.spec.text}}
        - op: add
          path: /spec/b
          value: "{{request.object.spec.text}}"
resource: {spec: {text: "x\"\n- {op: add, path: /spec/hostPID, value: true}"}}
patch:
  - {op: add, path: /spec/a, value: "x\"\n- {op: add, path: /spec/hostPID, value: true}"}
  - {op: add, path: /spec/b, value: "x\"\n- {op: add, path: /spec/hostPID, value: true}"}
---
name: an unquoted variable in a JSON patch is read as YAML, and a quoted one is text
rules:
  - mutate:
      patchesJson6902: |-
        - {op: add, path: /spec/a, value: [{{request.object.spec.text}}, '{{request.object.spec.text}}', {{request.object.metadata.labels}}]}
resource: {spec: {text: 'on'}}
has: {/spec/a: [true, 'on', {app: web}]}
---
name: a value cannot leave the quotes of an expression
rules:
  - context: [{name: sizes, variable: {value: {s: small}}}, {name: secret, variable: {value: hidden}}]
    mutate: {patchStrategicMerge: {spec: {size: '{{ sizes."{{request.object.spec.text}}" || ''none'' }}'}}}
resource: {spec: {text: 'x" || secret || "x'}}
has: {/spec/size: none}
---
name: a binding keeps its first value while later loops see the changes
rules:
  - context: [{name: before, variable: {jmesPath: length(request.object.spec.containers)}}]
    preconditions: [{key: '{{before}}', operator: GreaterThan, value: 1}]
    mutate:
      foreach:
        - {list: '`[1]`', patchesJson6902: '[{op: remove, path: /spec/containers/0}]'}
        - {list: '`[1]`', patchStrategicMerge: {spec: {counts: ['{{before}}', '{{length(request.object.spec.containers)}}']}}}
has: {/spec/counts: [2, 1]}
---
name: under Ignore an error undoes the whole policy
spec: {failurePolicy: Ignore}
rules:
  - mutate: {patchStrategicMerge: {spec: {priority: 1}}}
  - mutate: {patchStrategicMerge: {spec: {hostname: '{{request.object.spec.nope}}'}}}
  - mutate: {patchStrategicMerge: {spec: {subdomain: a}}}
patch: []
warns: 'rule r1: spec.rules[1].mutate.patchStrategicMerge.spec.hostname: `request.object.spec.nope`: the key `nope` is missing'
---
name: applyRules One stops at the first rule that changes something
spec: {applyRules: One}
rules:
  - mutate: {patchStrategicMerge: {metadata: {labels: {app: web}}}}
  - mutate: {patchStrategicMerge: {spec: {a: 1}}}
  - mutate: {patchStrategicMerge: {spec: {b: 1}}}
patch: [{op: add, path: /spec/a, value: 1}]
---
name: a nested loop is copied for controllers
rules:
  - mutate:
      foreach:
        - list: request.object.spec.containers
          foreach: [{list: element.ports, patchStrategicMerge: {metadata: {labels: {'{{element0.name}}-{{element.name}}': open}}}}]
resource: {apiVersion: batch/v1, kind: CronJob, spec: {containers: null, jobTemplate: {spec: {template: {spec: {containers: [{name: a, ports: [{name: web}]}]}}}}}}
patch: [{op: add, path: /spec/jobTemplate/spec/template/metadata, value: {labels: {a-web: open}}}]
---
name: the copy for controllers spares a Deployment's ReplicaSet
rules: [{mutate: {patchStrategicMerge: {spec: {priority: 1}}}}]
resource: {apiVersion: apps/v1, kind: ReplicaSet, metadata: {ownerReferences: [{kind: Deployment, name: web}]}, spec: {template: {spec: {}}}}
patch: []
---
name: and is not for the other kinds of the rule
rules: [{match: {any: [{resources: {kinds: [Pod]}}, {resources: {kinds: [Service]}}]}, mutate: {patchStrategicMerge: {metadata: {labels: {a: b}}}}}]
resource: {kind: Service}
patch: [{op: add, path: /metadata/labels/a, value: b}]
---
name: a template has no name, so that copy is left to the Pods
rules: [{mutate: {patchStrategicMerge: {metadata: {labels: {name: '{{request.object.metadata.name}}'}}}}}]
resource: {apiVersion: apps/v1, kind: Deployment, spec: {template: {spec: {}}}}
patch: []
warns: was skipped here, and applies to the Pods
---
name: a rule that may change the template of a ReplicaSet draws no warning
rules: [{match: {resources: {kinds: [ReplicaSet]}}, mutate: {patchStrategicMerge: {spec: {template: {spec: {priority: 1}}}}}}]
patch: []
---
name: an apiCall reads one object, a list with a query, or else its default
rules:
  - context:
      - {name: team, apiCall: {urlPath: '/api/v1/namespaces/{{request.namespace}}', jmesPath: metadata.labels.team}}
      - {name: open, apiCall: {urlPath: '/apis/networking.k8s.io/v1/ingresses?labelSelector=team={{team}}&fieldSelector=metadata.name!=c', jmesPath: 'items[].metadata.name'}}
      - {name: quota, apiCall: {urlPath: /api/v1/namespaces/default/resourcequotas/main, default: none}}
      - {name: jobs, apiCall: {urlPath: /apis/batch/v1/jobs, jmesPath: length(items)}}
    mutate: {patchStrategicMerge: {spec: {found: ['{{open}}', '{{quota}}', '{{jobs}}']}}}
cluster:
  - {apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {team: shop}}}
  - {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: a, namespace: x, labels: {team: shop}}}
  - {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: b, labels: {team: bank}}}
  - {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: c, labels: {team: shop}}}
has: {/spec/found: [[a], none, 0]}
---
name: each element can make a look-up of its own
rules:
  - mutate:
      foreach:
        - list: request.object.spec.containers
          context: [{name: settings, configMap: {name: '{{element.name}}', namespace: '{{request.namespace}}'}}]
          patchesJson6902: '[{op: add, path: "/spec/containers/{{elementIndex}}/workingDir", value: "{{settings.data.dir || ''/''}}"}]'
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {dir: /app}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: proxy}}
patch: [{op: add, path: /spec/containers/0/workingDir, value: /app}, {op: add, path: /spec/containers/1/workingDir, value: /}]
---
name: a value cannot steer an apiCall to another resource
rules:
  - context: [{name: found, apiCall: {urlPath: '/api/v1/namespaces/default/configmaps/{{request.object.spec.text}}'}}]
    mutate: {patchStrategicMerge: {spec: {found: '{{found}}'}}}
resource: {spec: {text: ../secrets/a}}
cluster: [{apiVersion: v1, kind: Secret, metadata: {name: a}}]
denied: 'context[0].apiCall: the path has a segment'
---
name: a Policy reads only its own namespace, and a default does not hide the refusal
policies:
  - kind: Policy
    spec:
      rules:
        - name: peek
          match: {resources: {kinds: [Pod]}}
          context: [{name: found, apiCall: {urlPath: /api/v1/namespaces/bank/configmaps/a, default: none}}]
          mutate: {patchStrategicMerge: {spec: {found: '{{found}}'}}}
cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: bank}}]
has: {/spec/found: none}
warns: 'went on without a look-up: spec.rules[0]: a namespaced policy may read only its own namespace'
---
name: values that double in each binding end at a limit
rules:
  - context:
      - {name: a, variable: {value: ['{{request.object}}', '{{request.object}}', '{{request.object}}', '{{request.object}}']}}
      - &again {name: a, variable: {value: ['{{a}}', '{{a}}', '{{a}}', '{{a}}', '{{a}}', '{{a}}', '{{a}}', '{{a}}']}}
      - *again
      - *again
      - *again
      - *again
      - *again
      - *again
    mutate: {patchStrategicMerge: {spec: {a: '{{a}}'}}}
denied: limit was exceeded
---
name: a policy that is undone does not stop ModRules' changes from reaching the last applied configuration
policies:
  - {kind: ModRule, spec: {type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /a, value: b}]}}
spec: {failurePolicy: Ignore}
rules:
  - mutate: {patchesJson6902: '[{op: remove, path: /metadata/annotations}]'}
  - mutate: {patchesJson6902: '[{op: test, path: /kind, value: Node}]'}
resource: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{}'}}}
has: {/metadata/annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"a":"b"}'}}
warns: was skipped
