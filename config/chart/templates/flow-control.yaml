{{- if .Values.flowControl.enabled -}}
# A write keeps its seat in the API server while it waits for Stile, so look-ups need seats that no such write can take.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata:
  name: stile
  labels:
    {{- include "stile.labels" "flow-control" | nindent 4 }}
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: {{ int .Values.flowControl.shares }}
    # A seat that is lent takes up to ten seconds to come back, which is all the time that a write has.
    lendablePercent: 0
    limitResponse:
      type: Queue
      queuing:
        queues: 64
        handSize: 6
        queueLengthLimit: 50
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: stile
  labels:
    {{- include "stile.labels" "flow-control" | nindent 4 }}
spec:
  priorityLevelConfiguration:
    name: stile
  # Before Kubernetes' own schemas for service accounts, of which the first has 900.
  matchingPrecedence: 700
  # So that the look-ups in one namespace do not hold up those in another.
  distinguisherMethod:
    type: ByNamespace
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount:
            name: stile
            namespace: {{ .Release.Namespace }}
      nonResourceRules:
        - nonResourceURLs: ["*"]
          verbs: [get]
      # Stile's writes to Pods and to the status of policies are left out, since they too may wait for Stile.
      resourceRules:
        - apiGroups: ["*"]
          resources: ["*"]
          verbs: [get, list, watch]
          clusterScope: true
          namespaces: ["*"]
        - apiGroups: [admissionregistration.k8s.io, authorization.k8s.io]
          resources: ["*"]
          verbs: ["*"]
          clusterScope: true
          namespaces: ["*"]
        - apiGroups: ["", coordination.k8s.io]
          resources: [leases, secrets]
          verbs: ["*"]
          namespaces: [{{ quote .Release.Namespace }}]
{{- end }}
