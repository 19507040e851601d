{{- $secret := include "stile.mountedSecret" . -}}
{{- $clientCA := .Values.tls.clientCA -}}
{{- $env := .Values.extraEnv -}}
{{- if .Values.hostNetwork }}
{{- /* Otherwise an upgrade would stop a replica, and then be unable to start its successor. */}}
{{- $level := lookup "v1" "Namespace" "" .Release.Namespace | dig "metadata" "labels" "pod-security.kubernetes.io/enforce" "privileged" }}
{{- if ne $level "privileged" }}
{{- fail (printf "the Pod Security level %s forbids hostNetwork; run: kubectl label --overwrite namespace %s pod-security.kubernetes.io/enforce=privileged" $level .Release.Namespace) }}
{{- end }}
{{- /* The host name is then the node's, which need not be unique. */}}
{{- $podName := dict "name" "STILE_POD_NAME" "valueFrom" (dict "fieldRef" (dict "fieldPath" "metadata.name")) }}
{{- $env = concat (list $podName) $env }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: stile
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "stile.labels" "server" | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate:
      {{- if .Values.hostNetwork }}
      # A new Pod may need the ports of an old one.
      maxSurge: 0
      maxUnavailable: 1
      {{- else }}
      maxSurge: 1
      maxUnavailable: 0
      {{- end }}
  selector:
    matchLabels:
      {{- include "stile.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "stile.labels" "server" | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: stile
      enableServiceLinks: false
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      # So that policies can still call Services by name.
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      # The delay, and then the longest that the API server waits for a webhook.
      terminationGracePeriodSeconds: {{ add .Values.shutdownDelaySeconds 35 }}
      # The image names its user, so a platform that assigns one can do so.
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      {{- with .Values.spreadOver }}
      topologySpreadConstraints:
        {{- range . }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "stile.selector" $ | nindent 14 }}
        {{- end }}
      {{- end }}
      {{- range $field, $value := pick .Values "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- if $value }}
      {{- dict $field $value | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      containers:
        - name: stile
          image: {{ include "stile.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            {{- include "stile.args" . | nindent 12 }}
          {{- with $env }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - name: https
              containerPort: {{ int .Values.ports.https }}
            - name: metrics
              containerPort: {{ int .Values.ports.metrics }}
          readinessProbe:
            httpGet:
              path: /readyz
              port: metrics
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 5
          livenessProbe:
            httpGet:
              path: /healthz
              port: metrics
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
      {{- if or $secret $clientCA.configMap }}
          volumeMounts:
            {{- if $secret }}
            - name: tls
              mountPath: /etc/stile/tls
              readOnly: true
            {{- end }}
            {{- if $clientCA.configMap }}
            - name: client-ca
              mountPath: /etc/stile/client-ca
              readOnly: true
            {{- end }}
      volumes:
        {{- if $secret }}
        - name: tls
          secret:
            secretName: {{ quote $secret }}
        {{- end }}
        {{- if $clientCA.configMap }}
        - name: client-ca
          configMap:
            name: {{ quote $clientCA.configMap }}
            items:
              - key: {{ quote $clientCA.key }}
                path: ca.crt
        {{- end }}
      {{- end }}
