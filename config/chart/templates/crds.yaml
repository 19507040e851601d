{{- /* Templates, because Helm never upgrades what is in a chart's crds/ folder. */}}
{{- $groups := list }}
{{- if and .Values.crds (not .Values.shadow) }}{{ $groups = append $groups "stile.dev" }}{{ end }}
{{- $dialects := include "stile.dialectValues" . | fromYaml }}
{{- range $name, $group := dict "cel" "policies.kyverno.io" "kubemod" "api.kubemod.io" "kinitiras" "policy.kcloudlabs.io" "kyverno" "kyverno.io" }}
{{- $dialect := get $dialects $name }}
{{- if and $dialect.enabled $dialect.crds (not $.Values.shadow) (not $.Values.coexist) }}
{{- $groups = append $groups $group }}
{{- end }}
{{- end }}
{{- /* Deleting a CRD deletes its policies. */}}
{{- $keep := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Delete=false,Prune=false" }}
{{- /* Helm knows its own by these. With them here, applying this template with kubectl hands a CRD over to the release. */}}
{{- $owner := dict "meta.helm.sh/release-name" .Release.Name "meta.helm.sh/release-namespace" .Release.Namespace }}
{{- $metadata := dict "annotations" (merge $owner $keep) "labels" (dict "app.kubernetes.io/managed-by" "Helm") }}
{{- range $group := $groups }}
{{- range $path, $_ := $.Files.Glob (printf "files/crds/*.%s.yaml" $group) }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- $isOwn := eq $crd.spec.group $group }}
{{- /* Kyverno may have left these behind. Helm would refuse to adopt them, and Stile runs on them as they are. */}}
{{- if and $isOwn (or (eq $group "policies.kyverno.io") (eq $crd.spec.names.kind "GlobalContextEntry") (hasSuffix "CleanupPolicy" $crd.spec.names.kind)) }}
{{- with lookup $crd.apiVersion $crd.kind "" $crd.metadata.name }}
{{- $isOwn = eq (dig "metadata" "annotations" "meta.helm.sh/release-name" "" .) $.Release.Name }}
{{- end }}
{{- end }}
{{- if $isOwn }}
---
{{ merge $crd (dict "metadata" $metadata) | toYaml }}
{{- end }}
{{- else }}
{{- fail (print "this copy of the chart is incomplete: files/crds has no CRD of " $group) }}
{{- end }}
{{- end }}
