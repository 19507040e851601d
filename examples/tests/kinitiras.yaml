# Tests examples/kinitiras.
apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: kinitiras-pods
cases:
  - name: a new Pod prefers arm nodes
    policies: [../kinitiras/affinity.yaml]
    resource: &pod
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers:
          - {name: web, image: "nginx:1.27"}
          - {name: agent, image: "agent:3", securityContext: {runAsUser: 1000}}
        tolerations:
          - {key: dedicated, value: shop}
    expect:
      values:
        /spec/affinity/nodeAffinity/preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 50
            preference:
              matchExpressions: [{key: kubernetes.io/arch, operator: In, values: [arm64]}]

  - name: a new Pod tolerates spot nodes, and keeps its own toleration
    policies: [../kinitiras/tolerations.yaml]
    resource: *pod
    expect:
      values:
        /spec/tolerations:
          - {key: example.com/spot, operator: Exists, effect: NoSchedule}
          - {key: dedicated, value: shop}

  - name: only a container without a security context loses its capabilities
    policies: [../kinitiras/cue-override.yaml]
    resource: *pod
    expect:
      values:
        /spec/containers/0/securityContext: {capabilities: {drop: [ALL]}}
        /spec/containers/1/securityContext: {runAsUser: 1000}

  - name: a running Pod is left alone
    policies: [../kinitiras/affinity.yaml, ../kinitiras/tolerations.yaml, ../kinitiras/cue-override.yaml]
    resource: *pod
    request: {operation: UPDATE}
    expect: {unchanged: true, warnings: []}

  - name: a Pod gets the cost centre of its Namespace
    policies: [../kinitiras/labels.yaml]
    cluster:
      - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {cost-centre: "4711"}}}
      - {apiVersion: v1, kind: Namespace, metadata: {name: bank, labels: {cost-centre: "1"}}}
    resource: *pod
    expect:
      values: {/metadata/labels: {cost-centre: "4711"}}

  - name: a Namespace without a cost centre gives none
    policies: [../kinitiras/labels.yaml]
    cluster: [{apiVersion: v1, kind: Namespace, metadata: {name: shop}}]
    resource: *pod
    expect:
      values: {/metadata/labels/cost-centre: null}

  - name: a Pod gets the revision of its ReplicaSet
    policies: [../kinitiras/annotations.yaml]
    cluster:
      - apiVersion: apps/v1
        kind: ReplicaSet
        metadata: {name: web-5d4f, annotations: {deployment.kubernetes.io/revision: "12"}}
    resource:
      apiVersion: v1
      kind: Pod
      metadata:
        generateName: web-5d4f-
        labels: {pod-template-hash: 5d4f}
        ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-5d4f, uid: u1, controller: true}]
      spec:
        containers: [{name: web, image: "nginx:1.27"}]
    expect:
      values: {/metadata/annotations/example.com~1revision: "12"}
---
apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: kinitiras-deployments
policies: [../kinitiras/cue-validate.yaml]
cases:
  - name: requests are a fifth of the CPU limit and half of the memory limit
    policies: [../kinitiras/resources.yaml, ../kinitiras/resources-oversell.yaml]
    resource: ../resources/deployment.yaml
    expect:
      values:
        # Amounts are written in base units: 1Gi is 2^30.
        /spec/template/spec/containers/0/resources:
          limits: {cpu: 1500m, memory: "1073741824"}
          requests: {cpu: 300m, memory: 536870912}

  - name: Pods are placed on Linux nodes, and off the host network
    policies: [../kinitiras/origin.yaml]
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        template:
          spec:
            hostNetwork: true
            nodeSelector: {disk: ssd}
            containers: [{name: web, image: "nginx:1.27"}]
    expect:
      values:
        /spec/template/spec/hostNetwork: false
        /spec/template/spec/nodeSelector: {disk: ssd, kubernetes.io/os: linux}

  - name: a developer may halve the replicas
    resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 5}}
    request: &developer
      oldObject: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 10}}
      user: alice
      groups: [developers]
    expect: {allowed: true}

  - name: a developer may not go below half
    resource: &four {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 4}}
    request: *developer
    expect: {message: alice may not go from 10 to 4 replicas at once}

  - name: an administrator may
    resource: *four
    request:
      <<: *developer
      groups: [system:masters]
    expect: {allowed: true}
---
apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: kinitiras-namespaces
policies: [../kinitiras/condition.yaml]
cases:
  - name: a protected Namespace cannot be deleted
    resource: &protected
      apiVersion: v1
      kind: Namespace
      metadata: {name: bank, annotations: {example.com/protected: "true"}}
    request: {operation: DELETE}
    expect: {message: remove the annotation example.com/protected first}

  - name: a protected Namespace can be created
    resource: *protected
    expect: {allowed: true}

  - name: any other can be deleted
    resource: {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
    request: {operation: DELETE}
    expect: {allowed: true}
