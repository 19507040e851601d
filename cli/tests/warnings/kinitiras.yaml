# A line that ends in a comment must draw the warnings with those codes, and no other line may draw any.
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterOverridePolicyList
items:
- metadata: {name: selectors}
  spec:
    resourceSelectors:
    - {apiVersion: v1, kind: Deployment} # never-matches
    - {apiVersion: batch/v1beta1, kind: CronJob} # never-matches
    - {apiVersion: apps/v1, kind: Deploymnet} # never-matches
    - {apiVersion: v1, kind: pods} # never-matches
    - {apiVersion: serving.knative.dev/v1, kind: Service}
    - {apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler}
    - {apiVersion: v1, kind: Secret, labelSelector: {matchLabels: {a: not valid}}} # never-matches
    - {apiVersion: v1, kind: Secret, labelSelector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: NotIn, values: [b]}]}} # never-matches
    - {apiVersion: v1, kind: Secret, labelSelector: {matchExpressions: [{key: a, operator: Exists}, {key: a, operator: DoesNotExist}]}} # never-matches
    - {apiVersion: v1, kind: Secret, labelSelector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: NotIn, values: [c]}]}}
    - {apiVersion: v1, kind: Secret, fieldSelector: {matchFields: {immutable: 'true'}}} # difference
    overrideRules: &label
    - overriders: {plaintext: [{op: add, path: /metadata/labels/a, value: b}]}
- metadata: {name: exempt}
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Secret, namespace: kube-node-lease}] # never-matches
    overrideRules: *label
- metadata: {name: partly-exempt}
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Secret, namespace: kube-node-lease}, {apiVersion: v1, kind: Secret, namespace: a}]
    overrideRules: *label
- metadata: {name: deployments}
  spec:
    resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
    overrideRules:
    - targetOperations: ['*'] # difference
      overriders:
        plaintext: [{op: add, path: /metadata/annotations/port, value: 80}] # not-a-string difference
        origin: [{type: resourceOversell, resourcesOversell: {requests: {cpu: '0.5'}}}]
    - overriders:
        template: {type: tolerations, tolerations: [{key: a}]} # difference
    - overriders:
        template: {type: labels, path: a, value: {string: 'a\b'}} # difference
    - overriders:
        cue: 'patches: [{op: "add", path: "/metadata/finalizers/-", value: "a"}]'
    - overriders:
        cue: 'object: _, patches: [if object.metadata.finalizers == _|_ {op: "add", path: "/metadata/finalizers/-", value: "a"}]'
    - overriders:
        cue: 'patches: [{op: "add", path: "/metadata/labels/a", value: true}]' # not-a-string
    - overriders:
        cue: 'patches: [{path: "/metadata/finalizers/-", op: "add", value: "a"}]'
    - overriders:
        cue: 'patches: [{op: "add", path: "/metadata/annotations", value: {a: true}}]' # not-a-string
- metadata: {name: pods}
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Pod}]
    overrideRules:
    - overriders:
        template: {type: resources, resources: {limits: {cpu: 1}}}
    - targetOperations: [CREATE]
      overriders:
        template: {type: tolerations, operation: remove, tolerations: [{key: a}, {key: b}]} # difference
    - overriders:
        template: {type: tolerations, operation: replace, tolerations: [{key: a}]} # difference
    - overriders:
        template: {type: tolerations, tolerations: [{key: a}]}
---
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: OverridePolicyList
items:
- metadata: {name: any-namespace}
  spec:
    resourceSelectors: [{apiVersion: v1, kind: Secret}] # difference
    overrideRules: &label
    - overriders: {plaintext: [{op: add, path: /metadata/labels/a, value: b}]}
- metadata: {name: named-namespaces}
  spec:
    resourceSelectors:
    - {apiVersion: v1, kind: Secret, namespace: default}
    - {apiVersion: v1, kind: Secret, namespace: other} # difference
    - {apiVersion: v1, kind: Node, namespace: default} # never-matches
    overrideRules:
    - overriders:
        template:
          type: labels
          path: a
          valueRef: {from: k8s, path: /data/a, k8s: {apiVersion: v1, kind: ConfigMap, namespace: other, name: a}} # difference
---
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterValidatePolicy
metadata: {name: comparisons}
spec:
  resourceSelectors: [{apiVersion: v1, kind: PersistentVolumeClaim}]
  validateRules:
  - template: {type: condition, condition: {cond: Gt, dataRef: &size {from: current, path: /spec/resources/requests/storage}, value: {string: 1Ti}}} # difference blocks-delete
  - template: {type: condition, condition: {cond: Lt, dataRef: *size, valueRef: {from: old, path: spec.resources.requests.storage}}} # difference
  - template: {type: condition, condition: {cond: Equal, dataRef: *size, value: {string: 1Ti}}} # blocks-delete
  - template: {type: condition, condition: {cond: Gt, dataRef: &tier {from: current, path: /metadata/labels/tier}, value: {string: gold}}} # blocks-delete
  - template: {type: condition, condition: {cond: Lt, dataRef: *tier, valueRef: &old {from: old, path: /metadata/labels/tier}}}
  - template: {type: condition, condition: {cond: NotEqual, dataRef: *tier, valueRef: *old}} # difference
  - template: {type: condition, condition: {cond: NotEqual, dataRef: *tier, value: {string: gold}}} # blocks-delete
---
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterOverridePolicy
metadata: {name: oversold-once}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
  overrideRules:
  - targetOperations: [CREATE]
    overriders: {origin: [{type: resourceOversell, resourcesOversell: {requests: {cpu: '0.5'}}}]}
