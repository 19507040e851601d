apiVersion: v1
kind: Service
metadata:
  name: stile
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "stile.labels" "server" | nindent 4 }}
spec:
  selector:
    {{- include "stile.selector" . | nindent 4 }}
  ports:
    - name: https
      port: 443
      targetPort: https
    - name: metrics
      port: 8080
      targetPort: metrics
