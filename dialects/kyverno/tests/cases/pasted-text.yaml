name: a wildcard from the object matches only itself, on either side of any operator but AnyIn
rules:
  - validate:
      deny:
        conditions:
          - {key: '{{request.object.spec.containers[0].args}}', operator: AllNotIn, value: [serve]}
          - {key: '{{request.object.spec.hostname}}', operator: NotIn, value: [web]}
          - {key: [serve], operator: AnyNotIn, value: '{{request.object.spec.containers[0].args}}'}
          - {key: web, operator: NotEquals, value: '{{request.object.spec.hostname}}'}
          - {key: 'w?b', operator: Equals, value: '{{request.object.spec.hostname}}'}
          - {key: '{{request.object.spec.containers[0].args}}', operator: AllIn, value: ['?']}
          - {key: '{{request.object.spec.containers[0].args}}', operator: Equals, value: '{{request.object.spec.containers[0].args}}'}
          - {key: serve, operator: AnyIn, value: '{{request.object.spec.containers[0].args}}'}
resource: {spec: {hostname: 'w?b', containers: [{name: a, image: a, args: ['*']}]}}
denied: rule r0 failed
codes: [blocks-delete]
---
name: so does what is made from it
rules:
  - context:
      - {name: host, variable: {jmesPath: request.object.spec.hostname}}
      - {name: wrapped, variable: {value: {host: '{{host}}', fixed: 'a*'}}}
      - {name: picked, variable: {value: '{{request.object.spec}}', jmesPath: hostname}}
      - {name: fallen, variable: {jmesPath: request.object.spec.nope, default: '{{host}}'}}
    validate:
      foreach:
        - list: '[host]'
          deny:
            conditions:
              - {key: web, operator: NotEquals, value: '{{element}}'}
              - {key: web, operator: NotEquals, value: '{{wrapped.host}}'}
              - {key: web, operator: NotEquals, value: '{{picked}}'}
              - {key: web, operator: NotEquals, value: '{{fallen}}'}
              - {key: web, operator: NotEquals, value: "{{to_lower('{{host}}')}}"}
              - {key: web, operator: NotEquals, value: "{{host || 'x*'}}"}
              - {key: web, operator: NotEquals, value: "{{base64_decode(request.object.spec.subdomain) || 'x*'}}"}
              - {key: [web], operator: AnyNotIn, value: '{{request.object.spec.nodeName}}'}
              - {key: web, operator: AnyNotIn, value: '["{{request.object.spec.schedulerName}}"]'}
resource: {spec: {hostname: '*', subdomain: Kg==, nodeName: '["\u002a"]', schedulerName: 'a", "web'}}
denied: rule r0 failed
---
name: the author's text stays a pattern, wherever it is kept and whatever picks it
rules:
  - context:
      - {name: repos, configMap: {name: repos, namespace: default}}
      - {name: own, variable: {value: ['{{request.object.spec.hostname}}/*', 'base/*']}}
    validate:
      foreach:
        - list: 'own[:1]'
          deny:
            conditions:
              - {key: team-a/x, operator: Equals, value: '{{element}}'}
              - {key: team-a/x, operator: Equals, value: '{{request.object.spec.hostname}}/*'}
              - {key: [team-a/x, base/y], operator: AllIn, value: '{{own}}'}
              - {key: hub/x, operator: Equals, value: '{{repos.data."{{request.object.spec.hostname}}"}}'}
              - {key: hub/x, operator: Equals, value: '{{lookup(repos.data, request.object.spec.hostname)}}'}
              - {key: hub/x, operator: AllIn, value: "{{split(repos.data.\"{{request.object.spec.hostname}}\", ',')}}"}
              - {key: any, operator: Equals, value: "{{repos.data.\"{{request.object.metadata.name}}\" || '*'}}"}
              - {key: any, operator: Equals, value: "{{request.object.spec.subdomain || '*'}}"}
              - {key: team-a.x, operator: Equals, value: "{{join('.', [request.object.spec.hostname, '*'])}}"}
resource: {spec: {hostname: team-a}}
cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: repos, namespace: default}, data: {team-a: 'hub/*'}}]
denied: rule r0 failed
---
name: pasted text brings no operator or range into a pattern
rules:
  - validate: {pattern: {metadata: {name: '{{request.object.spec.containers[0].args[0]}}'}}}
  - validate: {pattern: {metadata: {name: '{{request.object.spec.containers[0].args[1]}}'}}}
  - validate: {pattern: {spec: {priority: '{{request.object.spec.containers[0].args[2]}}'}}}
  - validate: {pattern: {spec: {priority: '{{request.object.spec.containers[0].args[3]}}'}}}
  - validate: {pattern: {spec: {priority: '<{{request.object.spec.containers[0].args[4]}}'}}}
  - validate: {pattern: {metadata: {labels: {'{{request.object.spec.containers[0].args[5]}}': web}}}}
  - validate: {pattern: {metadata: {name: '{{request.object.spec.containers[0].args[5]}}'}}}
resource: {spec: {priority: 5, containers: [{name: a, image: a, args: ['x | web', '!x', '1-9', '>1', '=5', '*']}]}}
denied: |
  p0:
    r0: validation error: rule r0 failed at path /metadata/name/
    r1: validation error: rule r1 failed at path /metadata/name/
    r2: validation error: rule r2 failed at path /spec/priority/
    r3: validation error: rule r3 failed at path /spec/priority/
    r4: validation error: rule r4 failed at path /spec/priority/
    r5: validation error: rule r5 failed at path /metadata/labels/*/
    r6: validation error: rule r6 failed at path /metadata/name/
---
name: it still matches itself, and is an amount for the author's operators
rules:
  - validate:
      pattern:
        spec:
          hostname: '{{request.object.spec.subdomain}}'
          nodeName: '{{@}}'
          priority: '>={{request.object.spec.low}} & {{request.object.spec.low}}-{{request.object.spec.high}}'
        metadata:
          name: "{{join(' | ', request.object.spec.names)}}"
resource: {spec: {hostname: ' a|*-b', subdomain: ' a|*-b', nodeName: '!a & b', priority: -2, low: -5, high: 3, names: [a-b, web]}}
patch: []
---
name: an anchor of a merge takes it literally, and what is written keeps its signs
rules:
  - mutate:
      patchStrategicMerge:
        metadata: {annotations: {'{{request.object.spec.subdomain}}': '{{request.object.spec.hostname}} {{request.object.spec.note}}'}}
        spec:
          containers:
            - {(name): '{{request.object.spec.hostname}}', image: first}
            - {name: '{{request.object.spec.hostname}}', (image): '*', image: second}
resource: {spec: {hostname: '*', subdomain: a-b, note: "<a-b> \uFDD0s"}}
patch: [{op: add, path: /metadata/annotations, value: {a-b: "* <a-b> \uFDD0s"}}]
---
name: the author's boolean equals its text, but two values of the request keep their types
rules:
  - validate:
      deny:
        conditions:
          - {key: '{{request.object.spec.hostname}}', operator: Equals, value: true}
          - {key: '{{request.object.spec.hostPID}}', operator: Equals, value: 'true'}
          - {key: '{{request.object.spec.hostPID}}', operator: NotEquals, value: '{{request.object.spec.hostname}}'}
resource: {spec: {hostname: 'true', hostPID: true}}
denied: rule r0 failed
codes: [blocks-delete]
---
name: a comma cannot add a requirement to a selector, and a default does not hide that
rules:
  - context:
      - name: peers
        apiCall: {urlPath: '/api/v1/namespaces/default/pods?labelSelector=app={{request.object.spec.hostname}}', jmesPath: length(items), default: 0}
    validate: {deny: {conditions: [{key: '{{peers}}', operator: GreaterThan, value: 0}]}}
resource: {spec: {hostname: 'web,!app'}}
denied: is not a label value
codes: [blocks-delete]
---
name: a path that is pasted after a bracket reads its field of a list, and a number is an index
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: default}, data: {size: small}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: default}, data: {size: large}}
rules:
  - context:
      - {name: path, variable: {value: data.size}}
      - {name: one, variable: {value: 1}}
      - {name: a, apiCall: {urlPath: /api/v1/namespaces/default/configmaps, jmesPath: "length(items[?contains([{{path}}], 'large')])"}}
      - {name: b, apiCall: {urlPath: /api/v1/namespaces/default/configmaps, jmesPath: "items[1] | [{{path}}] | [0]"}}
      - {name: c, apiCall: {urlPath: /api/v1/namespaces/default/configmaps, jmesPath: "join('-', items[*][{{path}}][])"}}
      - {name: d, apiCall: {urlPath: /api/v1/namespaces/default/configmaps, jmesPath: "items | [{{one}}].data.size"}}
      - {name: e, apiCall: {urlPath: /api/v1/namespaces/default/configmaps, jmesPath: "items[{{one}}].metadata.name"}}
    validate: {message: 'got {{a}} {{b}} {{c}} {{d}} {{e}}', deny: {}}
denied: got 1 large small-large large b
codes: [difference]
---
name: a context entry keeps the author's wildcard and the request's literal text through its jmesPath
rules:
  - context: [{name: a, variable: {value: {hosts: ['{{request.object.t}}.*']}, jmesPath: 'hosts[0]'}}]
    preconditions: [{key: 'a?.io', operator: Equals, value: '{{a}}'}, {key: ab.io, operator: NotEquals, value: '{{a}}'}]
    mutate: {patchStrategicMerge: {found: '{{a}}'}}
resource: {t: 'a?'}
has: {/found: 'a?.*'}
---
name: a function that joins the author's entry to the request's text keeps each as it was
rules:
  - context: [{name: suffix, variable: {value: '*'}}]
    preconditions:
      - {key: 'a?.io', operator: Equals, value: "{{join('.', [request.object.t, suffix])}}"}
      - {key: ab.io, operator: NotEquals, value: "{{join('.', [request.object.t, suffix])}}"}
    mutate: {patchStrategicMerge: {ran: 1}}
resource: {t: 'a?'}
has: {/ran: 1}
---
name: a jmesPath that adds the author's wildcard to a value from the request keeps that value literal
rules:
  - context: [{name: a, variable: {value: '{{request.object.t}}', jmesPath: "join('.', [@, '*'])"}}]
    preconditions: [{key: 'a*.io', operator: Equals, value: '{{a}}'}, {key: ab.io, operator: NotEquals, value: '{{a}}'}]
    mutate: {patchStrategicMerge: {found: '{{a}}'}}
resource: {t: 'a*'}
has: {/found: 'a*.*'}
