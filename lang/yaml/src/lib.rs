//! Internal to Stile: YAML as Kubernetes reads it.
