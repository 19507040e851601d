{{- range list "Mutating" "Validating" }}
---
# Stile fills in the webhooks. The configuration is shipped empty so that removing Stile removes it, even while Stile is down.
apiVersion: admissionregistration.k8s.io/v1
kind: {{ . }}WebhookConfiguration
metadata:
  name: stile
  labels:
    {{- include "stile.labels" "webhook" | nindent 4 }}
{{- end }}
