apiVersion: v1
kind: Pod
metadata: {name: web, namespace: shop}
spec: {containers: [{name: a, image: 'a:1'}]}
---
apiVersion: v1
kind: Pod
metadata: {name: loose, namespace: shop}
spec: {containers: [{name: a, image: 'a:latest'}]}
---
apiVersion: v1
kind: Pod
metadata: {name: debug, namespace: shop}
spec: {containers: [{name: a, image: 'a:latest'}]}
---
apiVersion: v1
kind: Pod
metadata: {name: vetted, namespace: shop}
spec: {containers: [{name: a, image: 'a:latest'}]}
---
apiVersion: v1
kind: Pod
metadata: {name: probe, namespace: shop}
spec: {hostname: a, containers: [{name: a, image: 'a:latest'}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: big, namespace: shop}
spec: {replicas: 5, template: {spec: {containers: [{name: a, image: 'a:latest'}]}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: small, namespace: shop}
spec: {replicas: 2, template: {spec: {containers: [{name: a, image: 'a:1'}]}}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: bare, namespace: shop}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: done, namespace: shop, labels: {team: shop}}
data: {a: b}
