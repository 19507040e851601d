apiVersion: apps/v1
kind: Deployment
metadata: {name: ledger, namespace: prod-payments, labels: {team: payments}}
spec:
  replicas: 1
  selector: {matchLabels: {app: ledger}}
  template:
    metadata: {labels: {app: ledger}}
    spec: {containers: [{name: ledger, image: "registry.example.com/ledger:1.4"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: prod-payments, labels: {team: payments}}
spec:
  replicas: 3
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec: {containers: [{name: api, image: "registry.example.com/api:1.4"}]}
