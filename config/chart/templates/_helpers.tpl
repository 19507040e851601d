{{/* Names are fixed: a cluster has one Stile, which finds its Service, Secret, Lease and configurations by name. */}}

{{- define "stile.selector" -}}
app.kubernetes.io/name: stile
{{- end }}

{{/* Takes the component's name. */}}
{{- define "stile.labels" -}}
{{ include "stile.selector" . }}
app.kubernetes.io/component: {{ . }}
{{- end }}

{{- define "stile.image" -}}
{{- with .Values.image -}}
{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end }}
{{- end }}

{{/* The Secret to mount, or nothing if Stile issues its own certificates. */}}
{{- define "stile.mountedSecret" -}}
{{- with .Values.tls }}
{{- if and .existingSecret .certManager.enabled }}
{{- fail "set only one of tls.existingSecret and tls.certManager.enabled" }}
{{- end }}
{{- ternary "stile-cert-manager" .existingSecret .certManager.enabled }}
{{- end }}
{{- end }}

{{/* The values of the dialects. Those of cel default to kyverno's, since one project has the kinds of both. */}}
{{- define "stile.dialectValues" -}}
{{- $cel := deepCopy .Values.dialects.kyverno }}
{{- range $key, $value := .Values.dialects.cel }}
{{- if kindIs "bool" $value }}{{ $_ := set $cel $key $value }}{{ end }}
{{- end }}
{{- set (omit .Values.dialects "cel") "cel" $cel | toYaml }}
{{- end }}

{{/* The dialects that are on, or nothing if all are. */}}
{{- define "stile.dialects" -}}
{{- $enabled := list }}
{{- $dialects := include "stile.dialectValues" . | fromYaml }}
{{- range $name, $dialect := $dialects }}
{{- if $dialect.enabled }}{{ $enabled = append $enabled $name }}{{ end }}
{{- end }}
{{- if lt (len $enabled) (len $dialects) }}
{{- join "," $enabled | required "enable at least one of the dialects" }}
{{- end }}
{{- end }}

{{- define "stile.args" -}}
{{- $values := .Values -}}
{{- $flags := dict
  "system-namespace" .Release.Namespace
  "dialects" (include "stile.dialects" .)
  "secure-port" (int $values.ports.https)
  "metrics-bind-address" (printf ":%d" (int $values.ports.metrics))
  "shutdown-delay" (printf "%ds" (int $values.shutdownDelaySeconds))
  "cert-dir" (and (include "stile.mountedSecret" .) "/etc/stile/tls")
  "client-ca-file" (and $values.tls.clientCA.configMap "/etc/stile/client-ca/ca.crt")
  "namespace-selector" $values.webhook.namespaceSelector
  "object-selector" $values.webhook.objectSelector
  "webhook-timeout" $values.webhook.timeoutSeconds
  "reinvocation-policy" $values.webhook.reinvocationPolicy
  "cluster-modrules-namespace" $values.policies.clusterModRulesNamespace
  "modrule-resources" (join "," $values.policies.modRuleResources)
  "kinitiras-object-selector" $values.policies.kinitirasObjectSelector
  "max-tenant-tier" $values.policies.maxTenantTier
  "invalid-policies" $values.policies.invalid
  "pre-cache-resources" (join "," $values.lookups.preCache)
  "background-write-rate" (dig "writeRate" nil ($values.background | default dict))
  "log-format" $values.log.format
  "log-level" $values.log.level
-}}
{{- if eq (int $values.ports.https) (int $values.ports.metrics) }}{{ fail "ports.https and ports.metrics must differ" }}{{ end }}
{{- $args := list "serve" }}
{{- range $flag, $value := $flags }}
{{- /* Not a plain `if`, because 0 is a tier. */}}
{{- if and (not (kindIs "invalid" $value)) (toString $value) }}
{{- $args = append $args (printf "--%s=%v" $flag $value) }}
{{- end }}
{{- end }}
{{- range $values.lookups.httpHosts }}{{ $args = append $args (print "--allow-http-host=" .) }}{{ end }}
{{- range $values.lookups.tenantHttpHosts }}{{ $args = append $args (print "--allow-tenant-http-host=" .) }}{{ end }}
{{- if $values.lookups.tenantSecrets }}{{ $args = append $args "--allow-tenant-secrets" }}{{ end }}
{{- if ($values.background).ttlLabel }}{{ $args = append $args "--allow-ttl-label" }}{{ end }}
{{- if ($values.background).tenantWrites }}{{ $args = append $args "--allow-tenant-writes" }}{{ end }}
{{- range $values.policies.exceptionNamespaces }}{{ $args = append $args (print "--exception-namespace=" .) }}{{ end }}
{{- if and $values.shadow $values.coexist }}{{ fail "set only one of shadow and coexist" }}{{ end }}
{{- if $values.shadow }}{{ $args = append $args "--shadow" }}{{ end }}
{{- if $values.coexist }}{{ $args = append $args "--coexist" }}{{ end }}
{{- if and $values.takeOver (or $values.shadow $values.coexist) }}{{ fail "set takeOver without shadow and coexist" }}{{ end }}
{{- if $values.takeOver }}{{ $args = append $args "--take-over" }}{{ end }}
{{- if eq (toString $values.events) "false" }}{{ $args = append $args "--no-events" }}{{ end }}
{{- concat $args $values.extraArgs | toYaml }}
{{- end }}
