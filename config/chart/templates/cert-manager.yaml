{{- define "stile.certificateMetadata" -}}
namespace: {{ .Release.Namespace }}
labels:
  {{- include "stile.labels" "certificate" | nindent 2 }}
{{- end }}

{{- with .Values.tls.certManager }}
{{- if .enabled }}
{{- if not .issuerRef }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: stile-self-signed
  {{- include "stile.certificateMetadata" $ | nindent 2 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: stile-ca
  {{- include "stile.certificateMetadata" $ | nindent 2 }}
spec:
  isCA: true
  commonName: stile-ca
  secretName: stile-cert-manager-ca
  duration: 87600h
  privateKey:
    algorithm: ECDSA
    # With the same key, what the CA signed before a renewal stays valid after it.
    rotationPolicy: Never
  issuerRef:
    name: stile-self-signed
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: stile-ca
  {{- include "stile.certificateMetadata" $ | nindent 2 }}
spec:
  ca:
    secretName: stile-cert-manager-ca
{{- end }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: stile
  {{- include "stile.certificateMetadata" $ | nindent 2 }}
spec:
  secretName: {{ include "stile.mountedSecret" $ }}
  dnsNames:
    - stile.{{ $.Release.Namespace }}.svc
  usages: [digital signature, server auth]
  privateKey:
    algorithm: ECDSA
    rotationPolicy: Always
  issuerRef:
    {{- .issuerRef | default (dict "name" "stile-ca") | toYaml | nindent 4 }}
{{- end }}
{{- end }}
