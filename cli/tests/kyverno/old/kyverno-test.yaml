# As early releases of Kyverno spelt it.
name: old
policies: [../current/policies.yaml]
resources: [../current/resources.yaml]
variables: ../current/values.yaml
results:
  - {policy: z-team, rule: from-directory, kind: Pod, resource: web, patchedResource: ../current/with-team.yaml, status: pass}
  - {policy: images, rule: pinned, kind: Pod, resource: debug, namespace: lab, status: fail}
