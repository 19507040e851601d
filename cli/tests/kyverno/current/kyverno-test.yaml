apiVersion: cli.kyverno.io/v1alpha1
kind: Test
metadata: {name: current}
policies: [policies.yaml]
resources: [resources.yaml]
exceptions: [exception.yaml]
variables: values.yaml
userInfo: user.yaml
results:
  - {policy: z-team, rule: from-directory, kind: Pod, resources: [web], patchedResources: with-team.yaml, result: pass}
  - {policy: z-team, rule: from-directory, kind: Pod, resources: [shop/batch, debug], result: skip}
  - {policy: a-owner, rule: from-team, kind: Pod, resources: [web], patchedResources: with-owner.yaml, result: pass}
  - {policy: a-owner, rule: from-team, kind: Pod, resources: [web], patchedResources: with-team.yaml, result: fail}
  - {policy: images, rule: registry, kind: Pod, resources: [web, debug], result: pass}
  - {policy: images, rule: registry, kind: Pod, resources: [batch], result: fail}
  - {policy: images, rule: autogen-registry, kind: Deployment, resources: [api], result: pass}
  - {policy: images, rule: pinned, kind: Pod, resources: [batch], result: fail}
  - {policy: images, rule: pinned, kind: Pod, resources: [lab/debug], result: skip}
  - {policy: images, rule: pinned, kind: Deployment, resources: [api], result: fail}
  - {policy: images, rule: autogen-cronjob-pinned, kind: CronJob, resources: [nightly], result: pass}
  - {policy: advice, rule: production, kind: Pod, resources: [batch], result: warn}
  - {policy: advice, rule: production, kind: Pod, resources: [web], result: skip}
  - {policy: guard, rule: frozen, kind: ConfigMap, resources: [fresh], result: skip}
  - {policy: guard, rule: frozen, kind: ConfigMap, resources: [thawed, going], result: fail}
  - {policy: guard, rule: frozen, kind: ConfigMap, resources: [open], result: pass}
  - {policy: guard, rule: broken, kind: ConfigMap, resources: [fresh], result: error}
  - {policy: guard, rule: no-shell, kind: PodExecOptions, resources: [shell], result: fail}
