apiVersion: cli.kyverno.io/v1alpha1
kind: Test
metadata: {name: mixed}
policies: [policies.yaml]
resources: [resources.yaml]
clusterResources: [cluster.yaml]
results:
  - {policy: namespaces, rule: signed, kind: Namespace, resources: [shop], result: pass}
  - {policy: namespaces, rule: not-reserved, kind: Namespace, resources: [shop], result: pass}
  - {policy: namespaces, rule: not-reserved, kind: Namespace, resources: [root], result: fail}
  - {policy: short, kind: Namespace, resources: [shop], result: pass}
