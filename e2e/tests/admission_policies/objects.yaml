# The objects that cases start from. Each gets a name and the label `case`.
apiVersion: v1
kind: Pod
metadata: {namespace: shop, labels: {app: web}}
spec:
  containers:
    - name: a
      image: registry.example/shop/a:1.4.2
      env: [{name: A, value: "1"}, {name: B, value: "2"}]
      ports: [{containerPort: 80}]
      resources: {limits: {cpu: 500m, memory: 1Gi}}
    - {name: b, image: b}
    - {name: c, image: "c:3"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: shop}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: a, image: "a:1"}]}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop}, data: {mode: old}}
---
{apiVersion: v1, kind: Service, metadata: {namespace: shop}, spec: {clusterIP: None, ports: [{name: dns, port: 53}]}}
---
{apiVersion: v1, kind: Namespace, metadata: {labels: {tier: silver}}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {}, rules: [{apiGroups: [""], resources: [pods], verbs: ["*"]}]}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {namespace: shop}, spec: {podSelector: {}}}
---
apiVersion: example.com/v1
kind: Gadget
metadata: {namespace: shop}
spec:
  size: 2
  ratio: 0.5
  slots: [{row: 1, side: left, load: 1}, {row: 1, side: right, load: 2}]
  tags: [p, q]
  steps: [one]
  free: {list: [1, 2], inner: {keep: true}}
