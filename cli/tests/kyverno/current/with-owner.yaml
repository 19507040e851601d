apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: default
  labels: {app: web, team: payments}
  annotations: {owner: payments@example.com}
spec: {containers: [{name: web, image: "ghcr.io/acme/web:1"}]}
