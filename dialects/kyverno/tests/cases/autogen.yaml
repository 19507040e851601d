name: a Deployment's template is checked by the copy autogen-NAME
rules: [{validate: {pattern: {spec: {containers: [{image: '*:1'}]}}}}]
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {containers: [{name: a, image: 'a:2'}]}}}}
denied: rule autogen-r0 failed at path /spec/template/spec/containers/0/image/
---
name: a DaemonSet gets a copy
rules: [{mutate: {patchStrategicMerge: {spec: {hostname: a}}}}]
resource: {apiVersion: apps/v1, kind: DaemonSet, spec: {containers: null, template: {spec: {}}}}
patch: [{op: add, path: /spec/template/spec/hostname, value: a}]
---
name: a StatefulSet gets a copy
rules: [{mutate: {patchStrategicMerge: {spec: {hostname: a}}}}]
resource: {apiVersion: apps/v1, kind: StatefulSet, spec: {containers: null, template: {spec: {}}}}
patch: [{op: add, path: /spec/template/spec/hostname, value: a}]
---
name: a Job gets a copy, which labels its template and not the Job
rules: [{mutate: {patchStrategicMerge: {metadata: {labels: {team: shop}}}}}]
resource: {apiVersion: batch/v1, kind: Job, spec: {containers: null, template: {spec: {}}}}
has: {/spec/template/metadata/labels: {team: shop}, /metadata/labels: {app: web}}
---
name: a CronJob is checked by the copy autogen-cronjob-NAME, in each alternative
rules: [{validate: {anyPattern: [{spec: {hostname: a}}, {spec: {subdomain: a}}]}}]
resource: {apiVersion: batch/v1, kind: CronJob, spec: {containers: null, jobTemplate: {spec: {template: {spec: {}}}}}}
denied: rule autogen-cronjob-r0[1] failed at path /spec/jobTemplate/spec/template/spec/subdomain/
---
name: in a copy, variables of the context, preconditions and keys read the template
rules:
  - context: [{name: first, variable: {jmesPath: 'request.object.spec.containers[0].name'}}]
    preconditions: [{key: '{{request.object.metadata.labels.app}}', operator: Equals, value: inner}]
    mutate: {patchStrategicMerge: {spec: {nodeSelector: {'{{request.object.metadata.labels.app}}': '{{first}}-{{request.object.kind}}'}}}}
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {metadata: {labels: {app: inner}}, spec: {containers: [{name: a}]}}}}
has: {/spec/template/spec/nodeSelector: {inner: a-Deployment}}
---
name: in a copy, oldObject means the stored template
rules:
  - match: {resources: {kinds: [Pod], operations: [UPDATE]}}
    validate:
      message: 'was {{request.oldObject.spec.hostname}}'
      deny: {conditions: [{key: '{{request.object.spec.hostname}}', operator: NotEquals, value: '{{request.oldObject.spec.hostname}}'}]}
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {hostname: b}}}}
old: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {hostname: a}}}}
denied: 'autogen-r0: was a'
---
name: the images of a CronJob are those of its template
rules: [{mutate: {patchStrategicMerge: {found: '{{images.containers.a.[tag, jsonPointer]}}'}}}]
resource: {apiVersion: batch/v1, kind: CronJob, spec: {containers: null, jobTemplate: {spec: {template: {spec: {containers: [{name: a, image: 'a:7'}]}}}}}}
has: {/spec/jobTemplate/spec/template/found: ['7', /spec/jobTemplate/spec/template/spec/containers/0/image]}
---
name: the annotation none stops the copies
policies:
  - kind: ClusterPolicy
    metadata: {annotations: {pod-policies.kyverno.io/autogen-controllers: none}}
    spec: {rules: [{name: r, match: {resources: {kinds: [Pod]}}, mutate: {patchStrategicMerge: {spec: {hostname: a}}}}]}
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {}}}}
patch: []
---
name: the annotation lists the kinds to copy for
policies:
  - kind: ClusterPolicy
    metadata: {annotations: {pod-policies.kyverno.io/autogen-controllers: 'Job, Deployment'}}
    spec: {rules: [{name: r, match: {resources: {kinds: [Pod]}}, mutate: {patchStrategicMerge: {spec: {hostname: listed}}}}]}
  - kind: ClusterPolicy
    metadata: {annotations: {pod-policies.kyverno.io/autogen-controllers: 'Job,CronJob'}}
    spec: {rules: [{name: r, match: {resources: {kinds: [Pod]}}, mutate: {patchStrategicMerge: {spec: {subdomain: unlisted}}}}]}
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {}}}}
patch: [{op: add, path: /spec/template/spec/hostname, value: listed}]
---
name: a custom kind that the annotation lists gets a copy at spec.template
policies:
  - kind: ClusterPolicy
    metadata: {annotations: {pod-policies.kyverno.io/autogen-controllers: 'Deployment,Rollout'}}
    spec: {rules: [{name: r, match: {resources: {kinds: [Pod]}}, mutate: {patchStrategicMerge: {spec: {hostname: a}}}}]}
resource: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, spec: {containers: null, template: {spec: {}}}}
patch: [{op: add, path: /spec/template/spec/hostname, value: a}]
---
name: one JSON patch, name, label, annotation or second kind stops the copies of a whole policy
policies:
  - {kind: ClusterPolicy, spec: {rules: [&copied {name: a, match: &pods {resources: {kinds: [Pod]}}, mutate: &merge {patchStrategicMerge: {spec: {hostname: a}}}}, {name: b, match: *pods, mutate: {patchesJson6902: '[{op: add, path: /a, value: 1}]'}}]}}
  - {kind: ClusterPolicy, spec: {rules: [*copied, {name: b, match: *pods, mutate: {foreach: [{list: '`[1]`', patchesJson6902: '[{op: add, path: /a, value: 1}]'}]}}]}}
  - {kind: ClusterPolicy, spec: {rules: [*copied, {name: b, match: {resources: {kinds: [Pod], names: [db]}}, mutate: *merge}]}}
  - {kind: ClusterPolicy, spec: {rules: [*copied, {name: b, match: *pods, exclude: {resources: {selector: {matchLabels: {a: b}}}}, mutate: *merge}]}}
  - {kind: ClusterPolicy, spec: {rules: [*copied, {name: b, match: {resources: {kinds: [Pod], annotations: {a: b}}}, mutate: *merge}]}}
  - {kind: ClusterPolicy, spec: {rules: [*copied, {name: b, match: {resources: {kinds: [Pod, Secret]}}, mutate: *merge}]}}
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {}}}}
patch: []
---
name: a copy keeps the namespaces of match and exclude
rules:
  - {match: {all: [{resources: {kinds: [Pod], namespaces: [default]}}]}, mutate: {patchStrategicMerge: {ran: {matched: 1}}}}
  - {match: {resources: {kinds: [Pod], namespaces: [shop]}}, mutate: {patchStrategicMerge: {ran: {unmatched: 1}}}}
  - {exclude: {any: [{resources: {kinds: [Pod], namespaces: [default]}}]}, mutate: {patchStrategicMerge: {ran: {excluded: 1}}}}
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {}}}}
has: {/spec/template/ran: {matched: 1}}
---
name: a rule for v1/Pod gets no copy
rules: [{match: {resources: {kinds: [v1/Pod]}}, mutate: {patchStrategicMerge: {spec: {hostname: a}}}}]
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {}}}}
patch: []
---
name: copies run after all the written rules
rules:
  - mutate: {patchStrategicMerge: {spec: {hostname: copy}}}
  - {match: {resources: {kinds: [DaemonSet]}}, mutate: {patchStrategicMerge: {spec: {template: {spec: {hostname: written, subdomain: written}}}}}}
resource: {apiVersion: apps/v1, kind: DaemonSet, spec: {containers: null, template: {spec: {}}}}
has: {/spec/template/spec: {hostname: copy, subdomain: written}}
---
name: a Pod that a controller owns is still judged
rules: [{validate: {pattern: {spec: {hostname: a}}}}]
resource: {metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: a, controller: true}]}}
denied: rule r0 failed at path /spec/hostname/
---
name: a ReplicaSet with no Deployment is changed by the copy
rules: [{mutate: {patchStrategicMerge: {spec: {hostname: a}}}}]
resource: {apiVersion: apps/v1, kind: ReplicaSet, spec: {containers: null, template: {spec: {}}}}
patch: [{op: add, path: /spec/template/spec/hostname, value: a}]
---
name: a rule that reads the Pod's namespace through a pipe is warned of the difference
rules: [{mutate: {patchStrategicMerge: {found: '{{ request.object.metadata | namespace }}'}}}]
warns: "spec.rules[0]: reads the Pod's namespace"
has: {/found: default}
---
name: a rule with a pattern for the Pod's namespace is warned of the difference
rules: [{validate: {pattern: {metadata: {namespace: default}}}}]
warns: "spec.rules[0]: reads the Pod's namespace"
patch: []
---
name: a rule that reads the request's namespace and a parent of the Pod's draws no warning
rules:
  - mutate: {patchStrategicMerge: {a: ['{{ request.namespace }}', '{{ type(request.object) }}']}}
  - mutate: {patchStrategicMerge: {b: ['{{ request.namespace }}', '{{ type(request.object.metadata) }}']}}
has: {/a: [default, object], /b: [default, object]}
