apiVersion: v1
kind: ConfigMap
metadata: {name: limits, namespace: platform}
data: {most: "3"}
