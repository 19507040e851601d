# Each calls a service at HOST that does not answer. A ModRule cannot call one.
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterOverridePolicy
metadata: {name: waiting, annotations: {stile.dev/http-timeout: 300ms}}
spec:
  resourceSelectors: [{apiVersion: v1, kind: ConfigMap}]
  overrideRules:
    - targetOperations: [CREATE]
      overriders:
        template: {type: annotations, path: owner, valueRef: {from: http, path: body.value, http: {url: "http://HOST/slow"}}}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: waiting, annotations: {stile.dev/http-timeout: 300ms}}
spec:
  background: false
  rules:
    - name: owner
      match: {any: [{resources: {kinds: [ConfigMap]}}]}
      context: [{name: reply, apiCall: {service: {url: "http://HOST/slow"}}}]
      mutate:
        patchStrategicMerge: {metadata: {annotations: {owner: "{{ reply.value }}"}}}
---
apiVersion: policies.kyverno.io/v1
kind: MutatingPolicy
metadata: {name: waiting, annotations: {stile.dev/http-timeout: 300ms}}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE]}]
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: |-
          Object{metadata: Object.metadata{annotations: {'owner': http.Get('http://HOST/slow').value}}}
