# The rights that `stile serve` needs, for a user or a service account that is bound to both roles.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: stile
rules:
  - apiGroups: [api.kubemod.io]
    resources: [modrules]
    verbs: [list, watch]
  - apiGroups: [policy.kcloudlabs.io]
    resources: [overridepolicies, clusteroverridepolicies, clustervalidatepolicies]
    verbs: [list, watch]
  - apiGroups: [api.kubemod.io]
    resources: [modrules/status]
    verbs: [patch]
  - apiGroups: [policy.kcloudlabs.io]
    resources: [overridepolicies/status, clusteroverridepolicies/status, clustervalidatepolicies/status]
    verbs: [patch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [stile]
    verbs: [get, list, watch, patch]
  # To learn of new kinds.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [list, watch]
  # For syntheticRefs and the ignore label.
  - apiGroups: [""]
    resources: [namespaces, nodes]
    verbs: [get, list, watch]
  # To tell a Pod its Node.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: stile
  namespace: stile-system
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [stile-tls]
    verbs: [get, update]
