apiVersion: v1
kind: ConfigMap
metadata: {name: bare, namespace: shop, labels: {team: shop}}
