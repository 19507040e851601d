{{- with .Values.networkPolicy }}
{{- if .enabled }}
{{- if $.Values.hostNetwork }}
{{- fail "a NetworkPolicy does not protect Pods with hostNetwork; turn networkPolicy.enabled off, and use the nodes' firewall" }}
{{- end }}
{{- if not .webhookFrom }}
{{- fail "networkPolicy.webhookFrom must say where the API server calls from, as in [{ipBlock: {cidr: 10.0.0.0/28}}]" }}
{{- end -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: stile
  namespace: {{ $.Release.Namespace }}
  labels:
    {{- include "stile.labels" "server" | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "stile.selector" $ | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: {{ int $.Values.ports.https }}
      from:
        {{- toYaml .webhookFrom | nindent 8 }}
    {{- with .metricsFrom }}
    - ports:
        - port: {{ int $.Values.ports.metrics }}
      from:
        {{- toYaml . | nindent 8 }}
    {{- end }}
{{- end }}
{{- end }}
