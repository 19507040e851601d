{{- /* The scan must read policies as the server does, so it takes those flags from the server's own. */}}
{{- define "stile.scanArgs" -}}
{{- $shared := list "allow-http-host" "allow-tenant-http-host" "allow-tenant-secrets" "cluster-modrules-namespace"
  "dialects" "exception-namespace" "invalid-policies" "kinitiras-object-selector" "max-tenant-tier" "modrule-resources"
  "namespace-selector" "object-selector" "system-namespace" }}
{{- $args := list "scan" "--store-reports" "--output=summary" "--fail-on=none" }}
{{- $wantsValue := false }}
{{- range include "stile.args" . | fromYamlArray }}
{{- $flag := splitList "=" . | first | trimPrefix "--" }}
{{- if or $wantsValue (and (hasPrefix "--" .) (has $flag $shared)) }}
{{- $args = append $args . }}
{{- $wantsValue = not (or $wantsValue (contains "=" .) (eq $flag "allow-tenant-secrets")) }}
{{- end }}
{{- end }}
{{- with .Values.scan }}
{{- $args = append $args (printf "--max-reports=%d" (int .maxReports)) }}
{{- $args = append $args (printf "--writes-per-second=%d" (int .writesPerSecond)) }}
{{- range .excludeKinds }}{{ $args = append $args (print "--exclude-kind=" .) }}{{ end }}
{{- range .excludeNamespaces }}{{ $args = append $args (print "--exclude-namespace=" .) }}{{ end }}
{{- end }}
{{- toYaml $args }}
{{- end }}

{{- if .Values.scan.crds }}
{{ .Files.Get "files/report-crds.yaml" }}
{{- end }}
{{- if .Values.scan.enabled }}
{{- /* Another name than the server's, whose Service, Deployment and budget select by the name alone. */}}
{{- $labels := dict "app.kubernetes.io/name" "stile-scan" "app.kubernetes.io/component" "scan" }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: stile-scan
  namespace: {{ .Release.Namespace }}
  labels:
    {{- toYaml $labels | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: stile-scan
  labels:
    {{- toYaml $labels | nindent 4 }}
rules:
  - apiGroups: [wgpolicyk8s.io]
    resources: [clusterpolicyreports, policyreports]
    verbs: [list, create, update, delete]
  # To read the flags that the server has recorded.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [stile]
    verbs: [get]
  - apiGroups: [stile.dev]
    resources: [clustertemplatepolicies, policytemplates, policywaivers, templatepolicies]
    verbs: [list]
  {{- if .Values.dialects.kubemod.enabled }}
  - apiGroups: [api.kubemod.io]
    resources: [modrules]
    verbs: [list]
  {{- end }}
  {{- if .Values.dialects.kinitiras.enabled }}
  - apiGroups: [policy.kcloudlabs.io]
    resources: [clusteroverridepolicies, clustervalidatepolicies, overridepolicies]
    verbs: [list]
  {{- end }}
  {{- if .Values.dialects.kyverno.enabled }}
  - apiGroups: [kyverno.io]
    resources: [cleanuppolicies, clustercleanuppolicies, clusterpolicies, globalcontextentries, policies, policyexceptions]
    verbs: [list]
  {{- end }}
  {{- $cel := (include "stile.dialectValues" . | fromYaml).cel }}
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
    verbs: [list]
  - apiGroups: [admissionregistration.k8s.io]
    resources:
      - mutatingadmissionpolicies
      - mutatingadmissionpolicybindings
      - validatingadmissionpolicies
      - validatingadmissionpolicybindings
    verbs: [list]
  {{- end }}
  {{- if or .Values.dialects.kyverno.enabled $cel.enabled }}
  - apiGroups: [authorization.k8s.io]
    resources: [localsubjectaccessreviews, subjectaccessreviews]
    verbs: [create]
  {{- end }}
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
  {{- range concat .Values.scan.rules .Values.scan.extraRules }}
  - {{ toYaml . | indent 4 | trim }}
    verbs: [list]
  {{- end }}
{{- range $binding, $role := dict "stile-scan" "stile-scan" "stile-scan-lookups" "stile-lookups" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $binding }}
  labels:
    {{- toYaml $labels | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $role }}
subjects:
  - kind: ServiceAccount
    name: stile-scan
    namespace: {{ $.Release.Namespace }}
{{- end }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: stile-scan
  namespace: {{ .Release.Namespace }}
  labels:
    {{- toYaml $labels | nindent 4 }}
spec:
  schedule: {{ quote .Values.scan.schedule }}
  concurrencyPolicy: Forbid
  successfulJobsHistoryLimit: 1
  failedJobsHistoryLimit: 1
  jobTemplate:
    spec:
      # What was missing would be missing again at once.
      backoffLimit: 0
      activeDeadlineSeconds: {{ int .Values.scan.deadlineSeconds }}
      template:
        metadata:
          labels:
            {{- merge (dict) $labels .Values.podLabels | toYaml | nindent 12 }}
          {{- with .Values.podAnnotations }}
          annotations:
            {{- toYaml . | nindent 12 }}
          {{- end }}
        spec:
          serviceAccountName: stile-scan
          restartPolicy: Never
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
          {{- range $field, $value := pick .Values "nodeSelector" "tolerations" }}
          {{- if $value }}
          {{- dict $field $value | toYaml | nindent 10 }}
          {{- end }}
          {{- end }}
          {{- with .Values.image.pullSecrets }}
          imagePullSecrets:
            {{- range . }}
            - name: {{ quote . }}
            {{- end }}
          {{- end }}
          containers:
            - name: scan
              image: {{ include "stile.image" . | quote }}
              imagePullPolicy: {{ .Values.image.pullPolicy }}
              args:
                {{- include "stile.scanArgs" . | nindent 16 }}
              {{- with .Values.extraEnv }}
              env:
                {{- toYaml . | nindent 16 }}
              {{- end }}
              terminationMessagePolicy: FallbackToLogsOnError
              resources:
                {{- toYaml .Values.scan.resources | nindent 16 }}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
{{- end }}
