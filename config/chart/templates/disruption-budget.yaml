{{- if .Values.disruptionBudget -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: stile
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "stile.labels" "server" | nindent 4 }}
spec:
  maxUnavailable: 1
  # A broken Stile must not keep a node from draining.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "stile.selector" . | nindent 6 }}
{{- end }}
