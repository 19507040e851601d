name: an update may keep a violation
cue: 'require: spec: containers: [...{image: =~"^ok/"}]'
old: {}
resource: {metadata: {labels: {more: x}}}
patch: []
---
name: an update is refused only for what it adds
cue: 'require: {spec: containers: [...{image: =~"^ok/"}], metadata: labels: app?: "web"}'
old: {}
resource: {metadata: {labels: {app: db}}}
denied: 'i: metadata.labels.app is "db", but must be "web"'
---
name: another wrong value is a new violation
cue: 'require: spec: containers: [...{image: =~"^ok/"}]'
old: {}
resource: {spec: {containers: [{name: app, image: "app:2"}, {name: proxy, image: "proxy:2"}]}}
denied: 'i: spec.containers[app].image is "app:2", but must satisfy =~"^ok/"'
---
name: items without names may move
kinds: [Service]
cue: 'require: spec: externalIPs?: [...=~"^10\\."]'
old: {kind: Service, spec: {containers: null, externalIPs: [1.1.1.1]}}
resource: {kind: Service, spec: {containers: null, externalIPs: [10.0.0.1, 1.1.1.1]}}
patch: []
---
name: a second item with the same fault is a new violation
cue: 'require: spec: tolerations?: [...{operator?: "Equal"}]'
old: {spec: {tolerations: [{key: a, operator: Exists}]}}
resource: {spec: {tolerations: [{key: a, operator: Exists}, {key: b, operator: Exists}]}}
denied: spec.tolerations[1].operator is "Exists"
---
name: an update may keep a message of deny
cue: |
  object: _
  deny: [if len(object.spec.containers) > 1 {"too many"}]
old: {}
resource: {metadata: {labels: {more: x}}}
patch: []
---
name: a message about the change itself is always new
cue: |
  object: _
  oldObject: _
  deny: [if oldObject != _|_ if oldObject.metadata.labels.app == "web" {"web is locked"}]
old: {}
resource: {metadata: {labels: {more: x}}}
denied: web is locked
---
name: a message about the requester is never an old violation
cue: |
  request: _
  deny: [if (*request.userInfo.extra.approved[0] | "no") == "no" {"only with approval"}]
old: {}
resource: {metadata: {labels: {more: x}}}
denied: only with approval
---
name: a violation is kept though another part reads the requester
cue: |
  request: _
  require: metadata: labels: team!: string
  deny: [if request.userInfo.username == "mallory" {"not you"}]
old: {}
resource: {metadata: {labels: {more: x}}}
patch: []
---
name: an existing Pod gets labels, and no change to its spec
cue: 'defaults: {metadata: labels: team: "a", spec: priorityClassName: "low"}'
old: {}
patch: [{op: add, path: /metadata/labels/team, value: a}]
---
name: in an existing Pod only the image that the update sets is changed
cue: 'set: spec: containers: [...{image: "mirror/x"}]'
old: {}
resource: {spec: {containers: [{name: app, image: "app:2"}, {name: proxy, image: "proxy:2"}]}}
patch: [{op: replace, path: /spec/containers/0/image, value: mirror/x}]
---
name: a mirror Pod is left alone
cue: 'defaults: spec: priorityClassName: "low"'
resource: {metadata: {annotations: {kubernetes.io/config.mirror: x}}}
patch: []
---
name: a container that fits no alternative can get another image
cue: 'require: spec: containers: [...{livenessProbe!: _} | {readinessProbe!: _}]'
old: {}
resource: {spec: {containers: [{name: app, image: "app:2"}, {name: proxy, image: "proxy:2"}]}}
patch: []
---
name: so can one that fails in the author's words
cue: 'require: spec: containers: [...{name!: "a"} | {name!: "b"} | error("rename it")]'
old: {}
resource: {spec: {containers: [{name: app, image: "app:2"}, {name: proxy, image: "proxy:2"}]}}
patch: []
---
name: a list that fails a validator may have its items edited
cue: "import \"list\"\nrequire: spec: containers: list.MaxItems(1)"
old: {}
resource: {spec: {containers: [{name: app, image: "app:2"}, {name: proxy, image: "proxy:2"}]}}
patch: []
---
name: such a list may not gain an item
cue: "import \"list\"\nrequire: spec: tolerations?: list.MaxItems(1)"
old: {spec: {tolerations: [{key: a}, {key: b}]}}
resource: {spec: {tolerations: [{key: a}, {key: b}, {key: c}]}}
denied: spec.tolerations must satisfy list.MaxItems(1)
---
name: a forbidden struct may not get another value
cue: 'require: spec: volumes?: [...{hostPath?: error("no host paths")}]'
old: {spec: {volumes: [{name: a, hostPath: {path: /tmp}}]}}
resource: {spec: {volumes: [{name: a, hostPath: {path: /}}]}}
denied: no host paths
