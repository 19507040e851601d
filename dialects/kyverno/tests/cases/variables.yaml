name: a string that is one variable takes the type of its value
rules: [{mutate: {patchStrategicMerge: {found: ['{{request.object.t.a}}', '{{ request.object.t.b }}', '{{request.object.t.c}}', '{{request.object.metadata.labels}}']}}}]
resource: {t: {a: 3, b: true, c: [a]}}
has: {/found: [3, true, [a], {app: web}]}
---
name: in longer text a value that is no string is written as Go's JSON
rules: [{mutate: {patchStrategicMerge: {found: '{{request.name}} {{request.object.t.z}} {{request.object.t}} {{`null`}}'}}}]
resource: {t: {z: 1.5, a: [true, <]}}
has: {/found: 'web 1.5 {"a":[true,"\u003c"],"z":1.5} null'}
---
name: a key can have variables
rules: [{mutate: {patchStrategicMerge: {metadata: {labels: {'{{request.name}}.io/in': '{{request.namespace}}'}}}}}]
has: {/metadata/labels: {app: web, web.io/in: default}}
---
name: a missing key is an error that names the field
rules: [{mutate: {patchStrategicMerge: {spec: {hostname: '{{request.object.metadata.labels.team}}'}}}}]
denied: 'patchStrategicMerge.spec.hostname: `request.object.metadata.labels.team`: the key `team` is missing'
---
name: a default stands in for a missing key at any depth
rules: [{mutate: {patchStrategicMerge: {found: ["{{request.object.metadata.labels.team || 'none'}}", '{{request.object.a.b.c || `0`}}', "{{request.name || 'none'}}"]}}}]
has: {/found: [none, 0, web]}
---
name: request holds the review
spec: {background: false}
rules:
  - mutate:
      patchStrategicMerge:
        found:
          - '{{request.operation}} {{request.kind.kind}} {{request.namespace}}/{{request.name}}'
          - "{{request.userInfo.username}} {{contains(request.userInfo.groups, 'dev')}}"
          - '{{request.oldObject.metadata.labels.app}} {{request.object.metadata.labels.app}}'
old: {metadata: {labels: {app: db}}}
flags: --as alice --as-group dev
has: {/found: [UPDATE Pod default/web, alice true, db web]}
---
name: oldObject is null on CREATE
rules: [{mutate: {patchStrategicMerge: {found: '{{request.operation}} {{request.oldObject}}'}}}]
has: {/found: CREATE null}
---
name: the whole request can be passed to a function
rules: [{mutate: {patchStrategicMerge: {found: "{{ merge(request, `{}`) | [name, object.kind] }}", keyed: "{{ contains(keys(request), 'operation') }}"}}}]
has: {/found: [web, Pod], /keyed: true}
---
name: a service account's name and namespace come from the requester
spec: {background: false}
rules: [{mutate: {patchStrategicMerge: {found: ['{{serviceAccountNamespace}}', '{{serviceAccountName}}']}}}]
flags: --as system:serviceaccount:ci:deploy
has: {/found: [ci, deploy]}
---
name: a service account's name and namespace are empty for a person
spec: {background: false}
rules: [{mutate: {patchStrategicMerge: {found: ['{{serviceAccountNamespace}}', '{{serviceAccountName}}']}}}]
flags: --as alice
has: {/found: ['', '']}
---
name: an image is taken apart
rules: [{mutate: {patchStrategicMerge: {found: '{{images.containers.a.[registry, path, name, tag, reference, referenceWithTag, jsonPointer]}}'}}}]
resource: {spec: {containers: [{name: b, image: b}, {name: a, image: 'ghcr.io/shop/web:1.2'}]}}
has: {/found: [ghcr.io, shop/web, web, '1.2', 'ghcr.io/shop/web:1.2', 'ghcr.io/shop/web:1.2', /spec/containers/1/image]}
---
name: a first segment is a registry only if it has a dot or a port or is localhost
rules: [{mutate: {patchStrategicMerge: {found: '{{images.containers.*.[registry, path, tag]}}'}}}]
resource: {spec: {containers: [{name: a, image: nginx}, {name: b, image: 'shop/web:2'}, {name: c, image: localhost/web}, {name: d, image: 'hub:5000/web'}]}}
has: {/found: [[docker.io, nginx, latest], [docker.io, shop/web, '2'], [localhost, web, latest], ['hub:5000', web, latest]]}
---
name: an image with a digest gets no tag, and is referred to by the digest
rules: [{mutate: {patchStrategicMerge: {found: "{{images.containers.*.[tag || '', truncate(digest, `9`), truncate(reference, `16`)]}}"}}}]
resource:
  spec:
    containers:
      - {name: a, image: 'a.io/a@sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa'}
      - {name: b, image: 'a.io/b:1@sha256:bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb'}
has: {/found: [['', 'sha256:aa', 'a.io/a@sha256:aa'], ['1', 'sha256:bb', 'a.io/b@sha256:bb']]}
---
name: images has init and ephemeral containers too
rules: [{mutate: {patchStrategicMerge: {found: ['{{images.initContainers.a.jsonPointer}}', '{{images.ephemeralContainers.b.tag}}']}}}]
resource: {spec: {initContainers: [{name: a, image: 'a:3'}], ephemeralContainers: [{name: b, image: 'b:4'}]}}
has: {/found: [/spec/initContainers/0/image, '4']}
---
name: request.object follows the rules of a policy, while images stay as the policy found them
rules:
  - mutate: {patchStrategicMerge: {spec: {containers: [{name: app, image: 'app:9'}]}}}
  - mutate: {patchStrategicMerge: {found: ['{{request.object.spec.containers[0].image}}', '{{images.containers.app.tag}}']}}
has: {/found: ['app:9', '1']}
---
name: a backslash makes braces and Kubernetes' own variables literal
rules: [{mutate: {patchStrategicMerge: {found: ['\{{ request.name }} {{ request.name }}', '\$(HOME)/bin', 'a $( b', '}} {']}}}]
has: {/found: ['{{ request.name }} web', $(HOME)/bin, 'a $( b', '}} {']}
---
name: a shallow variable is like any other
rules: [{mutate: {patchStrategicMerge: {found: '{{- request.object.t }}'}}}]
resource: {t: '{{ request.name }}'}
has: {/found: '{{ request.name }}'}
---
name: a reference in a merge copies another field, by a relative or an absolute path
rules: [{mutate: {patchStrategicMerge: {found: {a: [shop], b: '$(./../a/0)', c: 'in-$(/mutate/patchStrategicMerge/found/a/0)'}}}}]
has: {/found: {a: [shop], b: shop, c: in-shop}}
---
name: a variable can stand inside another, in any quotes or as a plain path
rules:
  - context: [{name: sizes, variable: {value: {default: big, web: small}}}]
    mutate:
      patchStrategicMerge:
        found:
          - '{{ sizes."{{ request.namespace }}" }}'
          - '{{ sizes.{{ request.name }} }}'
          - "{{ to_upper('{{ request.name }}') }}"
          - '{{ request.object.{{ request.object.t }} }}'
          - '{{ length(`"{{ request.name }}"`) }}'
resource: {t: metadata.labels.app}
has: {/found: [big, small, WEB, web, 3]}
---
name: an inner value is escaped for the quotes around it
rules:
  - mutate:
      patchStrategicMerge:
        found: ['{{ request.object.map."{{ request.object.t }}" }}', "{{ to_upper('{{ request.object.t }}') }}", '{{ `"{{ request.object.t }}"` }}']
resource: {t: 'a"b''c`d', map: {'a"b''c`d': 1}}
has: {/found: [1, 'A"B''C`D', 'a"b''c`d']}
---
name: an inner value outside quotes must be a plain name or path
rules: [{mutate: {patchStrategicMerge: {found: '{{ request.object.{{ request.object.t }} }}'}}}]
resource: {t: 'a || request'}
denied: '`request.object.t` is not a plain name or path'
---
name: a multiselect hash can stand in a variable
rules: [{mutate: {patchStrategicMerge: {found: '{{ request.object.spec.containers[].{id: name} }}'}}}]
has: {/found: [{id: app}, {id: proxy}]}
---
name: outside a pattern or a merge, the at sign is the object
rules: [{preconditions: [{key: '{{ @ }}', operator: Equals, value: '{{request.object}}'}], mutate: {patchStrategicMerge: {ran: 1}}}]
has: {/ran: 1}
---
name: the at sign cannot stand in a key
rules: [{mutate: {patchStrategicMerge: {metadata: {labels: {'{{ @ }}': a}}}}}]
invalid: 'metadata.labels: `{{ @ }}` can stand only in a value of a pattern or of patchStrategicMerge'
---
name: a function that fails is the rule's error
rules: [{mutate: {patchStrategicMerge: {found: '{{ to_upper(request.object.spec) }}'}}}]
denied: '`to_upper`: expected a string, found an object'
---
name: on DELETE a list without braces finds the object only as oldObject
rules:
  - match: {resources: {kinds: [Pod], operations: [DELETE]}}
    validate: {message: object, foreach: [{list: request.object.spec.containers, deny: {}}]}
  - match: {resources: {kinds: [Pod], operations: [DELETE]}}
    validate: {message: 'old {{element.name}}', foreach: [{list: request.oldObject.spec.containers, deny: {}}]}
flags: --operation DELETE
denied: "p0:\n  r1: validation failure: old app"
---
name: an inner value cannot end in a backslash, which would escape the quote after it
rules: [{mutate: {patchStrategicMerge: {found: "{{ to_upper('{{ request.object.t }}') }}"}}}]
resource: {t: 'a\'}
denied: may not end in a backslash here
---
name: an object with no containers has no images
rules: [{match: {resources: {kinds: [Secret]}}, mutate: {patchStrategicMerge: {found: "{{images.containers || 'none'}}"}}}]
resource: {kind: Secret, spec: null}
has: {/found: none}
---
name: a regular expression can come from a variable inside the expression
rules: [{mutate: {patchStrategicMerge: {found: ["{{ regex_match('^{{request.name}}$', 'web') }}", "{{ regex_match('^{{request.name}}$', 'webs') }}"]}}}]
has: {/found: [true, false]}
---
name: an object from a file has the resource that its kind is created in
rules: [{match: {resources: {kinds: [Ingress]}}, mutate: {patchStrategicMerge: {found: ['{{request.resource}}', '{{request.requestResource}}']}}}]
resource: {apiVersion: networking.k8s.io/v1, kind: Ingress, spec: null}
has:
  /found:
    - {group: networking.k8s.io, version: v1, resource: ingresses}
    - {group: networking.k8s.io, version: v1, resource: ingresses}
---
name: the payload of a subresource has the resource of its parent
rules:
  - match: {resources: {kinds: [Pod/eviction]}}
    validate: {message: 'to [{{request.resource.group}}] {{request.resource.version}} {{request.requestResource.resource}}', deny: {}}
resource: {apiVersion: policy/v1beta1, kind: Eviction, spec: null}
denied: to [] v1 pods
---
name: a payload that several resources take has none
rules: [{match: {resources: {kinds: [Deployment/scale]}}, validate: {message: "to {{request.resource || 'any'}}", deny: {}}}]
resource: {apiVersion: autoscaling/v1, kind: Scale, spec: {replicas: 3}}
denied: to any
---
name: the subresource that the client called is the one that is given
rules: [{match: {resources: {kinds: [Pod/status]}}, validate: {message: 'to {{request.resource.resource}}/{{request.requestSubResource}}', deny: {}}}]
flags: --operation UPDATE --subresource status
denied: to pods/status
