{{- define "stile.monitoringMetadata" -}}
namespace: {{ .Release.Namespace }}
labels:
  {{- merge (include "stile.labels" "monitoring" | fromYaml) .Values.monitoring.labels | toYaml | nindent 2 }}
{{- end }}

{{- if .Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: stile
  {{- include "stile.monitoringMetadata" . | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "stile.selector" . | nindent 6 }}
  endpoints:
    - port: metrics
      interval: 30s
{{- end }}
{{- if .Values.monitoring.prometheusRule }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: stile
  {{- include "stile.monitoringMetadata" . | nindent 2 }}
spec:
  {{- .Files.Get "files/alerts.yaml" | trim | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.grafanaDashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: stile-dashboard
  {{- include "stile.monitoringMetadata" . | nindent 2 }}
    grafana_dashboard: "1"
data:
  stile.json: |
    {{- .Files.Get "files/dashboard.json" | trim | nindent 4 }}
{{- end }}
