# Each dialect has a part in every write, and all of them fail closed. EDITION goes up with each edit.
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterOverridePolicy
metadata: {name: edition}
spec:
  resourceSelectors: [{apiVersion: v1, kind: ConfigMap, labelSelector: {matchLabels: {chaos: covered}}}]
  overrideRules:
    - overriders: {plaintext: [{op: add, path: /data/edition, value: "EDITION"}]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: marks}
spec:
  background: false
  rules:
    # The prefix shows whether the rule ran once, twice or not at all.
    - name: prefix
      match: &covered {any: [{resources: {kinds: [ConfigMap], selector: {matchLabels: {chaos: covered}}}}]}
      mutate: {patchStrategicMerge: {data: {text: "marked {{ request.object.data.text }}"}}}
    - name: setting
      match: *covered
      context: [{name: settings, configMap: {namespace: default, name: settings}}]
      mutate: {patchStrategicMerge: {data: {setting: "{{ settings.data.edition }}"}}}
---
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: forbidden, namespace: kubemod-system}
spec:
  type: Reject
  targetNamespaceRegex: .+
  rejectMessage: this one is forbidden
  match: [{select: $.kind, matchValue: ConfigMap}, {select: $.data.forbidden, matchValue: "yes"}]
