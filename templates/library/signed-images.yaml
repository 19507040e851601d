apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: signed-images
spec:
  description: |
    Refuses images that none of the listed signers has signed with cosign, and writes the verified digest after each tag.
    It checks Pods and the templates of their controllers, with init and ephemeral containers and image volumes.
    Stile must be allowed to call the registries, with --allow-http-host.
  parameters:
    type: object
    required: [images, signers]
    properties:
      images:
        description: The images that must be signed, where `*` stands for any text. Others are left alone. None is a prefix, so `ghcr.io/acme` is one image.
        type: array
        minItems: 1
        items: {type: string, pattern: '[*/]'}
        example: ["ghcr.io/acme/*"]
      excludeImages:
        description: Those of them that need not be, each as `REGISTRY/PATH:*`. A single tag is left out only while it has no digest.
        type: array
        items: {type: string, minLength: 1}
        default: []
      signers:
        description: One of these must have signed. Each has a `publicKey`, or else an `issuer` and a `subject`.
        type: array
        minItems: 1
        items:
          type: object
          properties:
            publicKey:
              description: A key in PEM.
              type: string
              pattern: '-----BEGIN PUBLIC KEY-----'
            issuer:
              description: The OIDC issuer of a keyless signature.
              type: string
            subject:
              description: The e-mail address or the URI that its certificate is for, where `*` stands for any text.
              type: string
        example: [{issuer: "https://token.actions.githubusercontent.com", subject: "https://github.com/acme/*"}]
      transparencyLog:
        description: Whether a signature must have an entry of the transparency log.
        type: boolean
        default: true
      pullSecrets:
        description: The Secrets to log in to registries with, each as NAME or NAMESPACE/NAME.
        type: array
        items: {type: string}
        default: []
  template: |
    apiVersion: kyverno.io/v1
    kind: ClusterPolicy
    metadata:
      annotations:
        pod-policies.kyverno.io/autogen-controllers: none
    spec:
      rules:
        - name: signed-images
          match:
            resources:
              kinds: [/v1/Pod, /v1/ReplicationController, apps/v1/DaemonSet, apps/v1/Deployment, apps/v1/ReplicaSet,
                apps/v1/StatefulSet, batch/v1/CronJob, batch/v1/Job]
          verifyImages:
            - imageReferences: {{images}}
              skipImageReferences: {{excludeImages}}
              failureAction: Enforce
              imageRegistryCredentials:
                secrets: {{pullSecrets}}
              attestors:
                - count: 1
                  entries:
                    {{#each signers}}
                    {{#if (and publicKey (not (or issuer subject)))}}
                    - keys:
                        publicKeys: {{publicKey}}
                        rekor:
                          ignoreTlog: {{not @root.transparencyLog}}
                    {{else}}
                    {{#if (or publicKey (not (and issuer subject)))}}
                    # {{fail "a signer needs a publicKey, or else an issuer and a subject"}}
                    {{/if}}
                    - keyless:
                        issuer: {{issuer}}
                        subject: {{subject}}
                        rekor:
                          ignoreTlog: {{not @root.transparencyLog}}
                    {{/if}}
                    {{/each}}
