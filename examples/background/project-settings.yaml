# Gives each namespace of a project a ConfigMap that names the project, and keeps it so.
apiVersion: policies.kyverno.io/v1
kind: GeneratingPolicy
metadata:
  name: project-settings
spec:
  evaluation:
    synchronize: {enabled: true}
  matchConstraints:
    objectSelector:
      matchExpressions: [{key: project, operator: Exists}]
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [namespaces], operations: [CREATE, UPDATE]}
  variables:
    - name: settings
      expression: >-
        {
          "apiVersion": dyn("v1"),
          "kind": dyn("ConfigMap"),
          "metadata": dyn({"name": "project"}),
          "data": dyn({"name": object.metadata.labels.project})
        }
  generate:
    - expression: generator.Apply(object.metadata.name, [variables.settings])
