apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: namespaces}
spec:
  rules:
    - name: signed
      match: {any: [{resources: {kinds: [Namespace]}}]}
      verifyImages: [{type: Notary, imageReferences: ["*"], mutateDigest: false}]
    - name: not-reserved
      match: {any: [{resources: {kinds: [Namespace]}}]}
      context:
        - {name: reserved, configMap: {name: reserved, namespace: platform}}
      validate:
        message: the name is reserved
        pattern: {metadata: {name: "!{{ reserved.data.name }}"}}
---
apiVersion: policies.kyverno.io/v1alpha1
kind: AuthorizingPolicy
metadata: {name: short}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [namespaces]}]
  validations: [{expression: "true"}]
