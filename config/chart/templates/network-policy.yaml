{{- with .Values.networkPolicy }}
{{- if .enabled }}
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
        - port: 8443
      from:
        {{- toYaml .webhookFrom | nindent 8 }}
    {{- with .metricsFrom }}
    - ports:
        - port: 8080
      from:
        {{- toYaml . | nindent 8 }}
    {{- end }}
{{- end }}
{{- end }}
