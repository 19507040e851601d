apiVersion: v1
kind: Pod
metadata: {name: web, labels: {app: web, team: payments}, creationTimestamp: null}
spec: {containers: [{name: web, image: "ghcr.io/acme/web:1", resources: {}}]}
