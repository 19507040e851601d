name: Pod covers the template of a CronJob, and a violation has the real path
cue: 'require: spec: hostPID?: false'
resource:
  apiVersion: batch/v1
  kind: CronJob
  spec: {containers: null, jobTemplate: {spec: {template: {spec: {hostPID: true}}}}}
denied: spec.jobTemplate.spec.template.spec.hostPID is true, but must be false
---
name: a template is changed, and its controller's own labels are not
cue: 'defaults: metadata: labels: team: "a"'
resource:
  apiVersion: apps/v1
  kind: Deployment
  spec: {containers: null, template: {spec: {containers: [{name: a, image: a}]}}}
patch: [{op: add, path: /spec/template/metadata, value: {labels: {team: a}}}]
---
name: a kind that is named beside Pod is seen both ways
kinds: [Pod, Deployment]
cue: 'require: metadata: labels: team!: _'
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {}}}}
denied: metadata.labels.team is missing; spec.template.metadata.labels.team is missing
---
name: a template is a Pod that its controller owns
cue: |
  object: _
  owner: _
  require: {kind: "Pod", metadata: name!: "web"}
  deny: [if owner == _|_ {"bare"}, if object.metadata.ownerReferences[0].kind != owner.kind {"other"}]
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {}}}}
patch: []
---
name: scaling a controller starts no rollout
cue: 'defaults: spec: hostname: "a"'
old: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, replicas: 1, template: {spec: {}}}}
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, replicas: 2, template: {spec: {}}}}
patch: []
---
name: an edited template gets its defaults
cue: 'defaults: spec: hostname: "a"'
old: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {}}}}
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {subdomain: b}}}}
has: {/spec/template/spec/hostname: a}
---
name: a ReplicaSet that has an owner is left alone
cue: 'defaults: spec: hostname: "a"'
resource:
  apiVersion: apps/v1
  kind: ReplicaSet
  metadata: {ownerReferences: [{apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: web, uid: u}]}
  spec: {containers: null, template: {spec: {}}}
patch: []
---
name: a bare name is the built-in kind, and no custom one of that name
kinds: [Service]
cue: 'deny: ["no"]'
resource: {apiVersion: serving.knative.dev/v1, kind: Service}
patch: []
---
name: a custom kind needs no group
kinds: [Route]
cue: 'deny: ["no"]'
resource: {apiVersion: route.openshift.io/v1, kind: Route}
denied: "i: no"
---
name: a plural is no kind
kinds: [pods]
cue: 'deny: ["no"]'
invalid: "spec.kinds[0]: must be a kind, as in Pod, apps/Deployment, example.com/v1/Widget or Deployment/scale; did you mean `Pod`?"
---
name: a misspelt kind is refused
kinds: [Pod, Deploymnet]
cue: 'deny: ["no"]'
invalid: "spec.kinds[1]: is no kind of Kubernetes; did you mean `Deployment`?"
---
name: a kind in the wrong group is refused
kinds: [batch/Deployment]
cue: 'deny: ["no"]'
invalid: the API group batch has no Deployment
---
name: a connection is refused
kinds: [Pod/exec]
cue: 'deny: ["no"]'
invalid: runs on CREATE and UPDATE
---
name: kinds are required
kinds: []
cue: 'deny: ["no"]'
invalid: "spec.kinds: must name the kinds"
---
name: a kubelet's mirror Pod is not judged, since refusing it would only hide it
cue: 'deny: ["no"]'
resource: {metadata: {annotations: {kubernetes.io/config.mirror: x}}}
flags: --as system:node:a --as-group system:nodes
patch: []
---
name: anybody else's is
cue: 'deny: ["no"]'
resource: {metadata: {annotations: {kubernetes.io/config.mirror: x}}}
denied: "i: no"
---
name: a wildcard spares what a kubelet writes
kinds: ["*"]
cue: 'deny: ["no"]'
resource: {apiVersion: storage.k8s.io/v1, kind: CSINode, spec: null}
flags: --as system:node:a --as-group system:nodes
patch: []
---
name: the ReplicaSet of a Deployment is not judged again
cue: 'deny: ["no"]'
resource: {apiVersion: apps/v1, kind: ReplicaSet, spec: {containers: null, template: {spec: {}}}}
flags: --as system:serviceaccount:kube-system:deployment-controller
patch: []
---
name: a Scale without a count has 0
kinds: [Deployment/scale, Scale]
cue: 'require: spec: replicas: >=1'
resource: {apiVersion: autoscaling/v1, kind: Scale, spec: {containers: null}}
denied: spec.replicas is 0, but must be >=1
---
name: labelling a controller that is named starts no rollout either
kinds: [Deployment]
cue: 'defaults: {metadata: labels: a: "b", spec: template: spec: hostname: "a"}'
old: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {}}}}
resource: {apiVersion: apps/v1, kind: Deployment, metadata: {labels: {x: z}}, spec: {containers: null, template: {spec: {}}}}
patch: [{op: add, path: /metadata/labels/a, value: b}]
---
name: a version that is no longer served is refused
kinds: [apps/v1beta1/Deployment]
cue: 'deny: ["no"]'
invalid: Kubernetes no longer serves v1beta1
