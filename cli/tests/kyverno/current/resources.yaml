apiVersion: v1
kind: Pod
metadata: {name: web, labels: {app: web}}
spec: {containers: [{name: web, image: "ghcr.io/acme/web:1"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: batch, namespace: shop, labels: {app: batch, team: data}}
spec: {containers: [{name: job, image: "docker.io/job:latest"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: debug, namespace: lab}
spec: {containers: [{name: shell, image: "ghcr.io/shell:latest"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api}
spec:
  template:
    spec: {containers: [{name: api, image: "quay.io/api:latest"}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec:
  jobTemplate:
    spec:
      template:
        spec: {containers: [{name: job, image: "ghcr.io/job:3"}]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: fresh}
data: {state: frozen}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: thawed}
data: {state: open}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: open}
data: {state: open}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: going}
data: {state: frozen}
---
apiVersion: v1
kind: PodExecOptions
metadata: {name: shell}
command: [sh]
