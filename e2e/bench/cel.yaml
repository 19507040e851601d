apiVersion: policies.kyverno.io/v1
kind: MutatingPolicy
metadata: {name: m1-team}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  autogen: {podControllers: {controllers: []}}
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: |-
          Object{metadata: Object.metadata{labels: {'team': 'platform'}}}
---
apiVersion: policies.kyverno.io/v1
kind: MutatingPolicy
metadata: {name: m2-owner}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  autogen: {podControllers: {controllers: []}}
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: |-
          Object{metadata: Object.metadata{annotations: {'owner': object.metadata.labels.app}}}
---
apiVersion: policies.kyverno.io/v1
kind: MutatingPolicy
metadata: {name: m3-mirror}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  autogen: {podControllers: {controllers: []}}
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: |-
          object.spec.containers.transformList(i, c, c.image.startsWith('docker.io/'), JSONPatch{
            op: 'replace', path: '/spec/containers/' + string(i) + '/image',
            value: c.image.replace('docker.io/', 'mirror.example.com/', 1)
          })
---
apiVersion: policies.kyverno.io/v1
kind: MutatingPolicy
metadata: {name: m4-pull}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  autogen: {podControllers: {controllers: []}}
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: |-
          Object{spec: Object.spec{containers: object.spec.containers.map(c, c.imagePullPolicy == 'Always',
            Object.spec.containers{name: c.name, imagePullPolicy: 'IfNotPresent'}
          )}}
---
apiVersion: policies.kyverno.io/v1
kind: MutatingPolicy
metadata: {name: m5-spot}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  autogen: {podControllers: {controllers: []}}
  matchConditions:
    - name: lacks-it
      expression: "!object.spec.tolerations.exists(t, t.key == 'spot')"
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: |-
          [JSONPatch{op: 'add', path: '/spec/tolerations/0', value: {'key': 'spot', 'operator': 'Exists', 'effect': 'NoSchedule'}}]
---
apiVersion: policies.kyverno.io/v1
kind: MutatingPolicy
metadata: {name: m6-sidecar}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  autogen: {podControllers: {controllers: []}}
  matchConditions:
    - name: lacks-it
      expression: "!object.spec.containers.exists(c, c.name == 'agent')"
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: |-
          [JSONPatch{op: 'add', path: '/spec/containers/-', value: Object.spec.containers{
            name: 'agent', image: 'mirror.example.com/agent:2.1',
            args: ['--app=' + object.metadata.labels.app],
            resources: Object.spec.containers.resources{limits: {'memory': '64Mi'}}
          }}]
---
apiVersion: policies.kyverno.io/v1
kind: MutatingPolicy
metadata: {name: m7-non-root}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  autogen: {podControllers: {controllers: []}}
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: |-
          Object{spec: Object.spec{securityContext: Object.spec.securityContext{runAsNonRoot: true}}}
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: v1-latest}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  autogen: {podControllers: {controllers: []}}
  validations:
    - expression: |-
        object.spec.containers.all(c, !c.image.endsWith(':latest'))
      message: images need a fixed tag
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: v2-host-network}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  autogen: {podControllers: {controllers: []}}
  validations:
    - expression: |-
        !object.spec.?hostNetwork.orValue(false)
      message: no host network
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: v3-limits}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  autogen: {podControllers: {controllers: []}}
  validations:
    - expression: |-
        object.spec.containers.all(c, has(c.?resources.limits.memory))
      message: containers need a memory limit
