# What `make e2e-kind` changes in the chart's defaults. The node is tainted, so that only Stile runs on it.
tolerations:
  - key: stile.dev/e2e
    operator: Exists
