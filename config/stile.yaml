# Generated from config/chart by `make manifest`. The CRDs are in crds/, so removing Stile keeps your policies.
#   kubectl apply --server-side --filename crds --filename config/stile.yaml
#   kubectl delete --filename config/stile.yaml --selector app.kubernetes.io/name=stile
---
# Stile fills in the webhooks. The configuration is shipped empty so that removing Stile removes it, even while Stile is down.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: stile
  labels:
    app.kubernetes.io/name: stile
    app.kubernetes.io/component: webhook
---
# Stile fills in the webhooks. The configuration is shipped empty so that removing Stile removes it, even while Stile is down.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: stile
  labels:
    app.kubernetes.io/name: stile
    app.kubernetes.io/component: webhook
---
apiVersion: v1
kind: Namespace
metadata:
  name: stile-system
  # It may come to hold policies, so GitOps tools leave it.
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
apiVersion: v1
kind: Service
metadata:
  name: stile
  namespace: stile-system
  labels:
    app.kubernetes.io/name: stile
    app.kubernetes.io/component: server
spec:
  selector:
    app.kubernetes.io/name: stile
  ports:
    - name: https
      port: 443
      targetPort: https
    - name: metrics
      port: 8080
      targetPort: metrics
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: stile
  namespace: stile-system
  labels:
    app.kubernetes.io/name: stile
    app.kubernetes.io/component: server
spec:
  maxUnavailable: 1
  # A broken Stile must not keep a node from draining.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: stile
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: stile
  namespace: stile-system
  labels:
    app.kubernetes.io/name: stile
    app.kubernetes.io/component: rbac
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: stile
  labels:
    app.kubernetes.io/name: stile
    app.kubernetes.io/component: rbac
rules:
  - apiGroups: [api.kubemod.io]
    resources: [modrules]
    verbs: [list, watch]
  - apiGroups: [api.kubemod.io]
    resources: [modrules/status]
    verbs: [patch]
  # To tell a Pod its Node.
  - apiGroups: [""]
    resources: [pods]
    verbs: [patch]
  - apiGroups: [policy.kcloudlabs.io]
    resources: [overridepolicies, clusteroverridepolicies, clustervalidatepolicies]
    verbs: [list, watch]
  - apiGroups: [policy.kcloudlabs.io]
    resources: [overridepolicies/status, clusteroverridepolicies/status, clustervalidatepolicies/status]
    verbs: [patch]
  - apiGroups: [kyverno.io]
    resources: [cleanuppolicies, clustercleanuppolicies, clusterpolicies, globalcontextentries, policies, policyexceptions]
    verbs: [list, watch]
  - apiGroups: [kyverno.io]
    resources:
      - cleanuppolicies/status
      - clustercleanuppolicies/status
      - clusterpolicies/status
      - globalcontextentries/status
      - policies/status
      - policyexceptions/status
    verbs: [patch]
  # For rules that match roles.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterrolebindings, rolebindings]
    verbs: [list, watch]
  # For a rule that reads an entry which Stile has not loaded.
  - apiGroups: [kyverno.io]
    resources: [globalcontextentries]
    verbs: [get]
  - apiGroups: [policies.kyverno.io]
    resources:
      - deletingpolicies
      - generatingpolicies
      - imagevalidatingpolicies
      - mutatingpolicies
      - namespaceddeletingpolicies
      - namespacedgeneratingpolicies
      - namespacedimagevalidatingpolicies
      - namespacedmutatingpolicies
      - namespacedvalidatingpolicies
      - policyexceptions
      - validatingpolicies
    verbs: [list, watch]
  - apiGroups: [policies.kyverno.io]
    resources:
      - deletingpolicies/status
      - generatingpolicies/status
      - imagevalidatingpolicies/status
      - mutatingpolicies/status
      - namespaceddeletingpolicies/status
      - namespacedgeneratingpolicies/status
      - namespacedimagevalidatingpolicies/status
      - namespacedmutatingpolicies/status
      - namespacedvalidatingpolicies/status
      - policyexceptions/status
      - validatingpolicies/status
    verbs: [patch]
  # For namespaced policies that ask whether a user has a right.
  - apiGroups: [authorization.k8s.io]
    resources: [localsubjectaccessreviews]
    verbs: [create]
  # To hold the author of a namespaced policy to their own rights.
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  - apiGroups: [stile.dev]
    resources: [clustertemplatepolicies, policytemplates, policywaivers, templatepolicies]
    verbs: [list, watch]
  - apiGroups: [stile.dev]
    resources: [clustertemplatepolicies/status, policytemplates/status, policywaivers/status, templatepolicies/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [stile]
    verbs: [get, list, watch, patch]
  # To see whether KubeMod, kinitiras or Kyverno runs. Their charts give the configurations many names.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [list, watch]
  # To read the Pod that an eviction or a binding names.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get]
  # To learn of new kinds, and to merge an ApplyConfiguration into a custom resource.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list, watch]
  # To follow a Pod's owners to a controller that has a waiver.
  - apiGroups: [""]
    resources: [replicationcontrollers]
    verbs: [get]
  - apiGroups: [apps]
    resources: [daemonsets, deployments, replicasets, statefulsets]
    verbs: [get]
  - apiGroups: [batch]
    resources: [cronjobs, jobs]
    verbs: [get]
  # For syntheticRefs and the labels of namespaces.
  - apiGroups: [""]
    resources: [namespaces, nodes]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: stile-lookups
  labels:
    app.kubernetes.io/name: stile
    app.kubernetes.io/component: rbac
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        stile.dev/aggregate-to-lookups: "true"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: stile-lookups-default
  labels:
    app.kubernetes.io/name: stile
    app.kubernetes.io/component: rbac
    stile.dev/aggregate-to-lookups: "true"
rules:
  - apiGroups:
    - ""
    resources:
    - configmaps
    - replicationcontrollers
    verbs: [get, list, watch]
  - apiGroups:
    - apps
    resources:
    - daemonsets
    - deployments
    - replicasets
    - statefulsets
    verbs: [get, list, watch]
  - apiGroups:
    - batch
    resources:
    - cronjobs
    - jobs
    verbs: [get, list, watch]
  - apiGroups:
    - networking.k8s.io
    resources:
    - ingresses
    verbs: [get, list, watch]
---
# What background rules may create, change and delete. It has no rights until a role with one of these labels gives some.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: stile-background
  labels:
    app.kubernetes.io/name: stile
    app.kubernetes.io/component: rbac
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        stile.dev/aggregate-to-background: "true"
    - matchLabels:
        rbac.kyverno.io/aggregate-to-background-controller: "true"
    - matchLabels:
        rbac.kyverno.io/aggregate-to-cleanup-controller: "true"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: stile
  labels:
    app.kubernetes.io/name: stile
    app.kubernetes.io/component: rbac
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: stile
subjects:
  - kind: ServiceAccount
    name: stile
    namespace: stile-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: stile-lookups
  labels:
    app.kubernetes.io/name: stile
    app.kubernetes.io/component: rbac
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: stile-lookups
subjects:
  - kind: ServiceAccount
    name: stile
    namespace: stile-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: stile-background
  labels:
    app.kubernetes.io/name: stile
    app.kubernetes.io/component: rbac
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: stile-background
subjects:
  - kind: ServiceAccount
    name: stile
    namespace: stile-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: stile
  namespace: stile-system
  labels:
    app.kubernetes.io/name: stile
    app.kubernetes.io/component: rbac
rules:
  # RBAC cannot limit `create` to a name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [stile]
    verbs: [get, update]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [stile-replicas]
    verbs: [patch]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [stile-tls]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: stile
  namespace: stile-system
  labels:
    app.kubernetes.io/name: stile
    app.kubernetes.io/component: rbac
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: stile
subjects:
  - kind: ServiceAccount
    name: stile
    namespace: stile-system
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: stile
  labels:
    app.kubernetes.io/name: stile
    app.kubernetes.io/component: flow-control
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
            namespace: stile-system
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
          namespaces: ["stile-system"]
---
# A write keeps its seat in the API server while it waits for Stile, so look-ups need seats that no such write can take.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata:
  name: stile
  labels:
    app.kubernetes.io/name: stile
    app.kubernetes.io/component: flow-control
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 30
    # A seat that is lent takes up to ten seconds to come back, which is all the time that a write has.
    lendablePercent: 0
    limitResponse:
      type: Queue
      queuing:
        queues: 64
        handSize: 6
        queueLengthLimit: 50
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: stile
  namespace: stile-system
  labels:
    app.kubernetes.io/name: stile
    app.kubernetes.io/component: server
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: stile
  template:
    metadata:
      labels:
        app.kubernetes.io/component: server
        app.kubernetes.io/name: stile
    spec:
      serviceAccountName: stile
      enableServiceLinks: false
      # The delay, and then the longest that the API server waits for a webhook.
      terminationGracePeriodSeconds: 40
      # The image names its user, so a platform that assigns one can do so.
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: stile
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: stile
      containers:
        - name: stile
          image: "stile:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - serve
            - --log-format=json
            - --metrics-bind-address=:8080
            - --secure-port=8443
            - --shutdown-delay=5s
            - --system-namespace=stile-system
          ports:
            - name: https
              containerPort: 8443
            - name: metrics
              containerPort: 8080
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
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
