apiVersion: cli.kyverno.io/v1alpha1
kind: Test
metadata: {name: cel}
policies: [policies.yaml]
resources: [resources.yaml]
exceptions: [exceptions.yaml]
paramResources: [params.yaml]
context: context.yaml
results:
  - {policy: pinned, isValidatingPolicy: true, kind: Pod, resources: [web, vetted], result: pass}
  - {policy: pinned, isValidatingPolicy: true, kind: Pod, resources: [loose], result: fail}
  - {policy: pinned, isValidatingPolicy: true, kind: Pod, resources: [debug, probe], result: skip}
  - {policy: pinned, isValidatingPolicy: true, kind: Deployment, resources: [big], result: fail}
  - {policy: pinned, isValidatingPolicy: true, kind: Deployment, resources: [small], result: pass}
  - {policy: team, isMutatingPolicy: true, kind: ConfigMap, resources: [bare], patchedResources: patched.yaml, result: pass}
  - {policy: team, isMutatingPolicy: true, kind: ConfigMap, resources: [done], result: pass}
  - {policy: replicas, isValidatingAdmissionPolicy: true, kind: Deployment, resources: [big], result: fail}
  - {policy: replicas, isValidatingAdmissionPolicy: true, kind: Deployment, resources: [small], result: pass}
  - {policy: unbound, isValidatingAdmissionPolicy: true, kind: ConfigMap, resources: [bare], result: fail}
  - {policy: unbound, isValidatingAdmissionPolicy: true, kind: ConfigMap, resources: [done], result: pass}
