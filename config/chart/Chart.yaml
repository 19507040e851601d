apiVersion: v2
name: stile
description: A Kubernetes admission policy controller.
type: application
version: 0.1.0
appVersion: 0.1.0
# Aggregated discovery v2 and matchConditions.
kubeVersion: ">=1.30.0-0"
