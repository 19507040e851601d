# The policies that the soak keeps changing. Each shows its VERSION: as the label slot-SLOT of a ConfigMap, or in the
# denial of one whose label `forbidden` is slot-SLOT.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: NAME, namespace: kubemod-system}
spec:
  type: Patch
  targetNamespaceRegex: '^(shop|bank|xVERSION)$'
  match: [{select: $.kind, matchValue: ConfigMap}]
  patch: [{op: add, path: /metadata/labels/slot-SLOT, value: '{{ print "v" VERSION }}'}]
---
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterOverridePolicy
metadata: {name: NAME}
spec:
  resourceSelectors: [{apiVersion: v1, kind: ConfigMap}]
  overrideRules:
    - overriders:
        cue: 'patches: [{op: "add", path: "/metadata/labels/slot-SLOT", value: "vVERSION"}]'
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: NAME}
spec:
  rules:
    - name: label
      match: {resources: {kinds: [ConfigMap]}}
      mutate: {patchStrategicMerge: {metadata: {labels: {slot-SLOT: "{{ to_lower('vVERSION') }}"}}}}
---
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: NAME, namespace: shop}
spec:
  type: Reject
  rejectMessage: <vVERSION>
  match: [{select: $.kind, matchValue: ConfigMap}, {select: $.metadata.labels.forbidden, matchRegex: '^(slot-SLOT|xVERSION)$'}]
---
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterValidatePolicy
metadata: {name: NAME}
spec:
  resourceSelectors: [{apiVersion: v1, kind: ConfigMap, labelSelector: {matchLabels: {forbidden: slot-SLOT}}}]
  validateRules: [{cue: 'validate: {valid: false, reason: "<vVERSION>"}'}]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: NAME}
spec:
  rules:
    - name: deny
      match: {resources: {kinds: [ConfigMap], selector: {matchLabels: {forbidden: slot-SLOT}}}}
      validate: {failureAction: Enforce, allowExistingViolations: false, message: "<{{ to_lower('vVERSION') }}>", deny: {}}
---
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: NAME, namespace: shop}
spec:
  type: Patch
  match: [{select: $.kind, matchValue: ConfigMap}]
  patch: [{op: add, path: /metadata/labels/slot-SLOT, value: vVERSION}]
---
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: OverridePolicy
metadata: {name: NAME, namespace: shop}
spec:
  resourceSelectors: [{apiVersion: v1, kind: ConfigMap, namespace: shop}]
  overrideRules:
    - overriders:
        template: {type: labels, operation: add, path: slot-SLOT, value: {string: vVERSION}}
        cue: 'patches: []'
---
apiVersion: kyverno.io/v1
kind: Policy
metadata: {name: NAME, namespace: shop}
spec:
  rules:
    - name: label
      match: {resources: {kinds: [ConfigMap]}}
      mutate:
        patchesJson6902: |-
          - {op: add, path: /metadata/labels/slot-SLOT, value: "{{ to_lower('vVERSION') }}"}
