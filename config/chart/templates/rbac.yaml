{{- $cel := (include "stile.dialectValues" . | fromYaml).cel -}}
{{- /* A Stile that goes back to shadowing keeps the rights that it had to write a status, to set the mode there to "shadow". */ -}}
{{- $had := and .Values.shadow (lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" "stile" | dig "rules" list | toJson) | toString -}}
{{- $writesOwnStatus := or (not .Values.shadow) (contains "templatepolicies/status" $had) -}}
{{- $writesStatus := or (not (or .Values.shadow .Values.coexist)) (regexMatch "(modrules|overridepolicies|clusterpolicies|validatingpolicies)/status" $had) -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: stile
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "stile.labels" "rbac" | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: stile
  labels:
    {{- include "stile.labels" "rbac" | nindent 4 }}
rules:
  {{- if .Values.dialects.kubemod.enabled }}
  - apiGroups: [api.kubemod.io]
    resources: [modrules]
    verbs: [list, watch]
  {{- if $writesStatus }}
  - apiGroups: [api.kubemod.io]
    resources: [modrules/status]
    verbs: [patch]
  {{- end }}
  {{- if not .Values.shadow }}
  # To tell a Pod its Node.
  - apiGroups: [""]
    resources: [pods]
    verbs: [patch]
  {{- end }}
  {{- end }}
  {{- if .Values.dialects.kinitiras.enabled }}
  - apiGroups: [policy.kcloudlabs.io]
    resources: [overridepolicies, clusteroverridepolicies, clustervalidatepolicies]
    verbs: [list, watch]
  {{- if $writesStatus }}
  - apiGroups: [policy.kcloudlabs.io]
    resources: [overridepolicies/status, clusteroverridepolicies/status, clustervalidatepolicies/status]
    verbs: [patch]
  {{- end }}
  {{- end }}
  {{- if .Values.dialects.kyverno.enabled }}
  - apiGroups: [kyverno.io]
    resources: [cleanuppolicies, clustercleanuppolicies, clusterpolicies, globalcontextentries, policies, policyexceptions]
    verbs: [list, watch]
  {{- if $writesStatus }}
  - apiGroups: [kyverno.io]
    resources:
      - cleanuppolicies/status
      - clustercleanuppolicies/status
      - clusterpolicies/status
      - globalcontextentries/status
      - policies/status
      - policyexceptions/status
    verbs: [patch]
  {{- end }}
  # For rules that match roles.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterrolebindings, rolebindings]
    verbs: [list, watch]
  {{- end }}
  {{- if or .Values.dialects.kyverno.enabled $cel.enabled }}
  # For a rule that reads an entry which Stile has not loaded.
  - apiGroups: [kyverno.io]
    resources: [globalcontextentries]
    verbs: [get]
  {{- end }}
  {{- if $cel.enabled }}
  - apiGroups: [policies.kyverno.io]
    resources:
      - deletingpolicies
      - generatingpolicies
      - imagevalidatingpolicies
      - mutatingpolicies
      - namespaceddeletingpolicies
      - namespacedgeneratingpolicies
      - namespacedimagevalidatingpolicies
      - namespacedmutatingpolicies
      - namespacedvalidatingpolicies
      - policyexceptions
      - validatingpolicies
    verbs: [list, watch]
  {{- if $writesStatus }}
  - apiGroups: [policies.kyverno.io]
    resources:
      - deletingpolicies/status
      - generatingpolicies/status
      - imagevalidatingpolicies/status
      - mutatingpolicies/status
      - namespaceddeletingpolicies/status
      - namespacedgeneratingpolicies/status
      - namespacedimagevalidatingpolicies/status
      - namespacedmutatingpolicies/status
      - namespacedvalidatingpolicies/status
      - policyexceptions/status
      - validatingpolicies/status
    verbs: [patch]
  {{- end }}
  {{- end }}
  {{- if or .Values.dialects.kyverno.enabled $cel.enabled }}
  # For namespaced policies that ask whether a user has a right.
  - apiGroups: [authorization.k8s.io]
    resources: [localsubjectaccessreviews]
    verbs: [create]
  {{- end }}
  # To hold the author of a namespaced policy to their own rights.
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  - apiGroups: [stile.dev]
    resources: [clustertemplatepolicies, policytemplates, policywaivers, templatepolicies]
    verbs: [list, watch]
  {{- if $writesOwnStatus }}
  - apiGroups: [stile.dev]
    resources: [clustertemplatepolicies/status, policytemplates/status, policywaivers/status, templatepolicies/status]
    verbs: [patch]
  {{- end }}
  {{- if not (or .Values.shadow (eq (toString .Values.events) "false")) }}
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  {{- end }}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [stile]
    verbs: [get, list, watch, patch]
  # To see whether KubeMod, kinitiras or Kyverno runs. Their charts give the configurations many names.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [list, watch]
  # To read the Pod that an eviction or a binding names.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get]
  # To learn of new kinds, and to merge an ApplyConfiguration into a custom resource.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list, watch]
  # To follow a Pod's owners to a controller that has a waiver.
  - apiGroups: [""]
    resources: [replicationcontrollers]
    verbs: [get]
  - apiGroups: [apps]
    resources: [daemonsets, deployments, replicasets, statefulsets]
    verbs: [get]
  - apiGroups: [batch]
    resources: [cronjobs, jobs]
    verbs: [get]
  # For syntheticRefs and the labels of namespaces.
  - apiGroups: [""]
    resources: [namespaces, nodes]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: stile-lookups
  labels:
    {{- include "stile.labels" "rbac" | nindent 4 }}
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        stile.dev/aggregate-to-lookups: "true"
{{- with .Values.lookups.rules }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: stile-lookups-default
  labels:
    {{- include "stile.labels" "rbac" | nindent 4 }}
    stile.dev/aggregate-to-lookups: "true"
rules:
  {{- range . }}
  - {{ toYaml . | indent 4 | trim }}
    verbs: [get, list, watch]
  {{- end }}
{{- end }}
---
# What background rules may create, change and delete. It has no rights until a role with one of these labels gives some.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: stile-background
  labels:
    {{- include "stile.labels" "rbac" | nindent 4 }}
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        stile.dev/aggregate-to-background: "true"
    {{- /* A Stile that only shadows Kyverno is not to get Kyverno's rights to write. */}}
    {{- if not .Values.shadow }}
    - matchLabels:
        rbac.kyverno.io/aggregate-to-background-controller: "true"
    - matchLabels:
        rbac.kyverno.io/aggregate-to-cleanup-controller: "true"
    {{- end }}
{{- with (.Values.background).rules }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: stile-background-default
  labels:
    {{- include "stile.labels" "rbac" | nindent 4 }}
    stile.dev/aggregate-to-background: "true"
rules:
  {{- toYaml . | nindent 2 }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: stile
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "stile.labels" "rbac" | nindent 4 }}
rules:
  # RBAC cannot limit `create` to a name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [stile]
    verbs: [get, update]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [stile-replicas]
    verbs: [patch]
  {{- if not (include "stile.mountedSecret" .) }}
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [stile-tls]
    verbs: [get, update]
  {{- end }}
{{- range list (list "ClusterRole" "stile") (list "ClusterRole" "stile-lookups") (list "ClusterRole" "stile-background") (list "Role" "stile") }}
{{- $kind := first . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ last . }}
  {{- if eq $kind "Role" }}
  namespace: {{ $.Release.Namespace }}
  {{- end }}
  labels:
    {{- include "stile.labels" "rbac" | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ last . }}
subjects:
  - kind: ServiceAccount
    name: stile
    namespace: {{ $.Release.Namespace }}
{{- end }}
