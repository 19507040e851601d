# Tests the mutating policies of examples/cel.
apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: cel-mutations
policies: [../cel/log-shipper.yaml, ../cel/spot-nodes.yaml, ../cel/cost-centre.yaml]
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: billing, namespace: shop}, data: {centre: retail}}
cases:
  - name: a Pod gets the sidecar, and every container the volume
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, labels: {logs: ship}}
      spec: {containers: [{name: web, image: "web:1"}]}
    expect:
      values:
        /spec/containers/0/volumeMounts: [{name: logs, mountPath: /var/log/app}]
        /spec/containers/1: {name: shipper, image: "registry.example/shipper:2", volumeMounts: [{name: logs, mountPath: /var/log/app}]}

  - name: a Deployment gets the sidecar in its template, and its namespace's cost centre
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        selector: {matchLabels: {logs: ship}}
        template: {metadata: {labels: {logs: ship}}, spec: {containers: [{name: web, image: "web:1"}]}}
    expect:
      values: {/metadata/labels: {cost-centre: retail}, /spec/template/spec/containers/1/name: shipper}

  - name: a batch Pod keeps its own toleration
    resource:
      apiVersion: v1
      kind: Pod
      metadata: {name: report, namespace: batch}
      spec: {tolerations: [{key: gpu, operator: Exists}], containers: [{name: report, image: "report:1"}]}
    expect:
      values: {/spec/tolerations: [{key: gpu, operator: Exists}, {key: spot, operator: Exists}]}
