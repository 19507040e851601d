apiVersion: kyverno.io/v2
kind: PolicyException
metadata: {name: lab, namespace: lab}
spec:
  exceptions: [{policyName: images, ruleNames: [pinned]}]
  match: {any: [{resources: {kinds: [Pod], namespaces: [lab]}}]}
