# What read.rs and expect.rs accept, for editors.
description: A suite of cases for `stile test`.
type: object
additionalProperties: false
required: [cases]
properties:
  apiVersion: {const: stile.dev/v1alpha1}
  kind: {const: PolicyTest}
  metadata:
    type: object
    additionalProperties: false
    properties:
      name: &name {type: string, minLength: 1}
      labels: {type: object}
      annotations: {type: object}
  policies: &policies
    description: The policies to test. A case's own list replaces the suite's.
    type: array
    items: &source
      description: An object, or a path that starts at the suite's folder.
      type: [string, object]
  cluster: &cluster
    description: The objects that rules may look up, such as Namespaces and owners.
    type: array
    items: *source
  http: &http
    description: The replies to the HTTP calls that rules make.
    type: array
    items:
      type: object
      additionalProperties: false
      required: [url]
      properties:
        url: {type: string}
        method: {type: string}
        status: {type: integer, default: 200}
        headers: {type: object, additionalProperties: {type: string}}
        body: {description: 'Text, or any other value, which is sent as JSON.'}
  images: &images
    description: What registries have of the images that rules ask about.
    type: array
    items:
      type: object
      additionalProperties: false
      required: [image]
      properties:
        image: {type: string, description: 'The reference, with a tag, a digest or both.'}
        manifestList: {type: object}
        manifest: {type: object}
        configData: {type: object}
        signatures: &signatures
          type: array
          items:
            type: object
            additionalProperties: false
            properties:
              key: {type: string, description: The public key that it was made with.}
              subject: {type: string, description: 'Whom its certificate is for, if it is keyless.'}
              issuer: {type: string}
              extensions: {type: object, additionalProperties: {type: string}}
              annotations: {type: object}
              type: {type: string, description: The predicateType of an attestation.}
              predicate: {type: object}
        attestations: *signatures
  settings: &settings
    description: The policy flags of `stile serve`.
    type: object
    additionalProperties: false
    properties:
      namespace: {type: string, description: The namespace of objects and policies that name none.}
      clusterModRulesNamespace: {type: string}
      modRuleResources: &texts {type: array, items: {type: string}}
      exceptionNamespaces: *texts
      maxTenantTier: {type: integer}
      allowTenantSecrets: {type: boolean}
      kinitirasObjectSelector: {type: string}
  cases:
    type: array
    minItems: 1
    items:
      type: object
      additionalProperties: false
      required: [name, expect]
      properties:
        name: *name
        policies: *policies
        cluster: *cluster
        http: *http
        images: *images
        settings: *settings
        resource: *source
        allowSecondChange: {type: boolean, description: Whether a second pass may change the object again.}
        request:
          type: object
          additionalProperties: false
          properties:
            operation: {enum: [CREATE, UPDATE, DELETE, CONNECT]}
            oldObject: *source
            user: *name
            groups: *texts
            subresource: *name
            now: {type: string, description: 'The time that rules see, such as 2030-01-31T12:00:00Z.'}
        expect:
          type: object
          additionalProperties: false
          minProperties: 1
          properties:
            allowed: {type: boolean}
            message: {type: string, description: A part of the denial.}
            warnings: *texts
            audits: *texts
            errors: *texts
            invalid: {type: string, description: A part of the reason why the policies are invalid.}
            generated: {type: array, items: *source, description: All the objects that background rules want to exist.}
            targets: {type: array, items: *source, description: "All the stored objects that they change, as those would then be."}
            deleted: {type: array, items: {type: string}, description: "All the objects that they delete, each as Kind namespace/name."}
            object: *source
            values: {type: object, description: The value at each JSON pointer. Null stands for none.}
            unchanged: {type: boolean}
