{{- /* Templates, because Helm never upgrades what is in a chart's crds/ folder. */}}
{{- $groups := list }}
{{- if and .Values.crds (not .Values.shadow) }}{{ $groups = append $groups "stile.dev" }}{{ end }}
{{- range $name, $group := dict "kubemod" "api.kubemod.io" "kinitiras" "policy.kcloudlabs.io" "kyverno" "kyverno.io" }}
{{- $dialect := get $.Values.dialects $name }}
{{- if and $dialect.enabled $dialect.crds (not $.Values.shadow) (not $.Values.coexist) }}
{{- $groups = append $groups $group }}
{{- end }}
{{- end }}
{{- range $group := $groups }}
{{- range $path, $_ := $.Files.Glob (printf "files/crds/*.%s.yaml" $group) }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- /* Deleting a CRD deletes its policies. */}}
{{- $keep := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Delete=false,Prune=false" }}
---
{{ merge $crd (dict "metadata" (dict "annotations" $keep)) | toYaml }}
{{- else }}
{{- fail "the chart has no CRDs: files/crds must be a link to the repository's crds/" }}
{{- end }}
{{- end }}
