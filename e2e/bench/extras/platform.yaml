# What the platform of the realistic workload has besides the ten rules: Pod Security, labels and registries.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: no-privileged}
spec:
  rules:
    - name: no-privileged
      match: {any: [{resources: {kinds: [Pod]}}]}
      validate:
        failureAction: Enforce
        message: containers may not be privileged
        pattern:
          spec:
            containers: &each [{=(securityContext): {=(privileged): false}}]
            =(initContainers): *each
            =(ephemeralContainers): *each
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: no-host-ports}
spec:
  rules:
    - name: no-host-ports
      match: {any: [{resources: {kinds: [Pod]}}]}
      validate:
        failureAction: Enforce
        message: containers may not use ports of the host
        pattern:
          spec:
            containers: &each [{=(ports): [{=(hostPort): 0}]}]
            =(initContainers): *each
            =(ephemeralContainers): *each
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: default-proc-mount}
spec:
  rules:
    - name: default-proc-mount
      match: {any: [{resources: {kinds: [Pod]}}]}
      validate:
        failureAction: Enforce
        message: containers need the default /proc
        pattern:
          spec:
            containers: &each [{=(securityContext): {=(procMount): Default}}]
            =(initContainers): *each
            =(ephemeralContainers): *each
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: confined-seccomp}
spec:
  rules:
    - name: confined-seccomp
      match: {any: [{resources: {kinds: [Pod]}}]}
      validate:
        failureAction: Enforce
        message: containers may not switch seccomp off
        pattern:
          spec:
            containers: &each [{=(securityContext): {=(seccompProfile): {=(type): "!Unconfined"}}}]
            =(initContainers): *each
            =(ephemeralContainers): *each
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: no-host-processes}
spec:
  rules:
    - name: no-host-processes
      match: {any: [{resources: {kinds: [Pod]}}]}
      validate:
        failureAction: Enforce
        message: Pods may not share the processes of the host
        pattern: {spec: {=(hostPID): false, =(hostIPC): false}}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: no-host-paths}
spec:
  rules:
    - name: no-host-paths
      match: {any: [{resources: {kinds: [Pod]}}]}
      validate:
        failureAction: Enforce
        message: Pods may not mount folders of the host
        pattern: {spec: {=(volumes): [{X(hostPath): "null"}]}}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: few-capabilities}
spec:
  rules:
    - name: few-capabilities
      match: {any: [{resources: {kinds: [Pod]}}]}
      validate:
        failureAction: Enforce
        message: containers may add only NET_BIND_SERVICE
        deny:
          conditions:
            all:
              - key: "{{ request.object.spec.[containers, initContainers][].securityContext.capabilities.add[] }}"
                operator: AnyNotIn
                value: [NET_BIND_SERVICE]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: no-node-ports}
spec:
  rules:
    - name: no-node-ports
      match: {any: [{resources: {kinds: [Service]}}]}
      validate:
        failureAction: Enforce
        message: Services may not be of the type NodePort
        pattern: {spec: {=(type): "!NodePort"}}
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: app-labels}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]
  validations:
    - expression: |-
        ['app', 'tier'].all(key, key in object.metadata.?labels.orValue({}))
      message: Pods need the labels app and tier
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: no-sysctls}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]
  validations:
    - expression: |-
        object.spec.?securityContext.?sysctls.orValue([]).size() == 0
      message: Pods may not set sysctls
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: ingress-tls}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [networking.k8s.io], apiVersions: [v1], resources: [ingresses], operations: [CREATE, UPDATE]}]
  validations:
    - expression: |-
        has(object.spec.tls)
      message: Ingresses need TLS
---
apiVersion: stile.dev/v1alpha1
kind: ClusterTemplatePolicy
metadata: {name: pod-security}
spec: {template: pod-security, parameters: {level: baseline}}
---
apiVersion: stile.dev/v1alpha1
kind: ClusterTemplatePolicy
metadata: {name: allowed-registries}
spec: {template: allowed-registries, parameters: {registries: [mirror.example.com, registry.example.com]}}
---
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterValidatePolicy
metadata: {name: no-node-name}
spec:
  resourceSelectors: [{apiVersion: v1, kind: Pod}]
  validateRules:
    - targetOperations: [CREATE]
      template:
        type: condition
        condition: {cond: Exist, message: only the scheduler chooses a Node, dataRef: {from: current, path: /spec/nodeName}}
