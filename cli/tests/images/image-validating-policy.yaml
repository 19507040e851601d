apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: image-validating-policy
images:
  - image: a.example/app:1@sha256:1111111111111111111111111111111111111111111111111111111111111111
    signatures: [{key: &one "-----BEGIN PUBLIC KEY-----\nAAAA\n-----END PUBLIC KEY-----"}]
    attestations:
      - {key: *one, type: scan, predicate: {critical: 0, finished: 2, request: {namespace: forged}}}
      - {key: *one, type: build, predicate: {finished: 1, builder: "*"}}
  - image: a.example/app:both
    signatures: [{key: *one}, {key: &two "-----BEGIN PUBLIC KEY-----\nBBBB\n-----END PUBLIC KEY-----"}]
    attestations: [{key: *one, type: scan, predicate: {critical: 0}}, {key: *one, type: scan, predicate: {critical: 1}}]
  - image: a.example/app:unsigned@sha256:0000000000000000000000000000000000000000000000000000000000000000
  - image: nginx:unsigned
cases:
  - name: an image that no validation reads is still required to be signed
    policies:
      - apiVersion: policies.kyverno.io/v1
        kind: ImageValidatingPolicy
        metadata: {name: a}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [""], resources: [pods], apiVersions: [v1], operations: [CREATE, UPDATE]}]}
          attestors: [{name: one, cosign: {key: {data: *one}}}]
          validations: [{expression: "images.containers.all(it, verifyImageSignatures(it, [attestors.one]) > 0)", message: unsigned}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:1"}], initContainers: [{name: first, image: "a.example/app:unsigned"}]}}
    expect: {message: it has no signature}

  - name: unless the policy says otherwise
    policies:
      - apiVersion: policies.kyverno.io/v1
        kind: ImageValidatingPolicy
        metadata: {name: a}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [""], resources: [pods], apiVersions: [v1], operations: [CREATE, UPDATE]}]}
          attestors: [{name: one, cosign: {key: {data: *one}}}]
          validations: [{expression: "images.containers.all(it, verifyImageSignatures(it, [attestors.one]) > 0)", message: unsigned}]
          validationConfigurations: {required: false}
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:1"}], initContainers: [{name: first, image: "a.example/app:unsigned"}]}}
    expect: {values: {/spec/containers/0/image: "a.example/app:1@sha256:1111111111111111111111111111111111111111111111111111111111111111"}}

  - name: without mutateDigest a tag is refused
    policies:
      - apiVersion: policies.kyverno.io/v1
        kind: ImageValidatingPolicy
        metadata: {name: a}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [""], resources: [pods], apiVersions: [v1], operations: [CREATE, UPDATE]}]}
          attestors: [{name: one, cosign: {key: {data: *one}}}]
          validations: [{expression: "images.containers.all(it, verifyImageSignatures(it, [attestors.one]) > 0)", message: unsigned}]
          validationConfigurations: {mutateDigest: false}
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:1"}]}}
    expect: {message: missing digest}

  - name: or stays
    policies:
      - apiVersion: policies.kyverno.io/v1
        kind: ImageValidatingPolicy
        metadata: {name: a}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [""], resources: [pods], apiVersions: [v1], operations: [CREATE, UPDATE]}]}
          attestors: [{name: one, cosign: {key: {data: *one}}}]
          validations: [{expression: "images.containers.all(it, verifyImageSignatures(it, [attestors.one]) > 0)", message: unsigned}]
          validationConfigurations: {mutateDigest: false, verifyDigest: false}
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:1"}]}}
    expect: {unchanged: true}

  - name: a policy that audits writes nothing
    policies:
      - apiVersion: policies.kyverno.io/v1
        kind: ImageValidatingPolicy
        metadata: {name: a}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [""], resources: [pods], apiVersions: [v1], operations: [CREATE, UPDATE]}]}
          attestors: [{name: one, cosign: {key: {data: *one}}}]
          validations: [{expression: "images.containers.all(it, verifyImageSignatures(it, [attestors.one]) > 0)", message: unsigned}]
          validationActions: [Audit]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:1"}]}}
    expect: {unchanged: true, audits: []}

  - name: nobody has signed an image that the policy is not for
    policies:
      - apiVersion: policies.kyverno.io/v1
        kind: ImageValidatingPolicy
        metadata: {name: a}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [""], resources: [pods], apiVersions: [v1], operations: [CREATE, UPDATE]}]}
          attestors: [{name: one, cosign: {key: {data: *one}}}]
          validations: [{expression: "images.containers.all(it, verifyImageSignatures(it, [attestors.one]) > 0)", message: unsigned}]
          matchImageReferences: [{glob: "b.example/*"}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:1"}]}}
    expect: {message: unsigned}

  - name: an expression can choose the images
    policies:
      - apiVersion: policies.kyverno.io/v1
        kind: ImageValidatingPolicy
        metadata: {name: a}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [""], resources: [pods], apiVersions: [v1], operations: [CREATE, UPDATE]}]}
          attestors: [{name: one, cosign: {key: {data: *one}}}]
          validations: [{expression: "images.containers.all(it, verifyImageSignatures(it, [attestors.one]) > 0)", message: unsigned}]
          matchImageReferences: [{expression: "image(ref).registry() == 'a.example'"}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:1"}], initContainers: [{name: first, image: "b.example/app:1"}]}}
    expect: {values: {/spec/containers/0/image: "a.example/app:1@sha256:1111111111111111111111111111111111111111111111111111111111111111"}}

  - name: a key may come from an expression
    policies:
      - apiVersion: policies.kyverno.io/v1
        kind: ImageValidatingPolicy
        metadata: {name: a}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [""], resources: [pods], apiVersions: [v1], operations: [CREATE, UPDATE]}]}
          attestors: [{name: one, cosign: {key: {expression: variables.keys.own}}}]
          validations: [{expression: "images.containers.all(it, verifyImageSignatures(it, [attestors.one]) > 0)", message: unsigned}]
          variables: [{name: keys, expression: "resource.Get('v1', 'configmaps', 'default', 'keys').data"}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:1"}]}}
    cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: keys}, data: {own: *one}}]
    expect: {values: {/spec/containers/0/image: "a.example/app:1@sha256:1111111111111111111111111111111111111111111111111111111111111111"}}

  - name: the policy can list the images of another kind
    policies:
      - apiVersion: policies.kyverno.io/v1
        kind: ImageValidatingPolicy
        metadata: {name: a}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [shop.example], resources: [tasks], apiVersions: [v1], operations: [CREATE, UPDATE]}]}
          attestors: [{name: one, cosign: {key: {data: *one}}}]
          validations: [{expression: "size(images.steps) == 1", message: unsigned}]
          images: [{name: steps, expression: "object.spec.steps.map(it, it.image)"}]
    resource: {apiVersion: shop.example/v1, kind: Task, metadata: {name: a}, spec: {steps: [{image: "a.example/app@sha256:0000000000000000000000000000000000000000000000000000000000000000"}]}}
    expect: {message: it has no signature}

  - name: a payload must be verified first
    policies:
      - apiVersion: policies.kyverno.io/v1
        kind: ImageValidatingPolicy
        metadata: {name: a}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [""], resources: [pods], apiVersions: [v1], operations: [CREATE, UPDATE]}]}
          attestors: [{name: one, cosign: {key: {data: *one}}}]
          validations: [{expression: "extractPayload(images.containers[0], attestations.scan).predicate.critical == 0", message: unsigned}]
          attestations: [{name: scan, intoto: {type: scan}}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:1"}]}}
    expect: {message: must have verified}

  - name: getImageData gives the metadata
    policies:
      - apiVersion: policies.kyverno.io/v1
        kind: ImageValidatingPolicy
        metadata: {name: a}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [""], resources: [pods], apiVersions: [v1], operations: [CREATE, UPDATE]}]}
          attestors: [{name: one, cosign: {key: {data: *one}}}]
          validations: [{expression: "getImageData(images.containers[0]).digest == 'sha256:1111111111111111111111111111111111111111111111111111111111111111'", message: unsigned}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:1"}]}}
    expect: {values: {/spec/containers/0/image: "a.example/app:1@sha256:1111111111111111111111111111111111111111111111111111111111111111"}}

  - name: Notary is refused
    policies:
      - apiVersion: policies.kyverno.io/v1
        kind: ImageValidatingPolicy
        metadata: {name: a}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [""], resources: [pods], apiVersions: [v1], operations: [CREATE, UPDATE]}]}
          attestors: [{name: one, notary: {certs: {value: a}}}]
          validations: [{expression: "images.containers.all(it, verifyImageSignatures(it, [attestors.one]) > 0)", message: unsigned}]
    expect: {invalid: "spec.attestors[0].notary: Stile cannot run this"}

  - name: so is a KMS
    policies:
      - apiVersion: policies.kyverno.io/v1
        kind: ImageValidatingPolicy
        metadata: {name: a}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [""], resources: [pods], apiVersions: [v1], operations: [CREATE, UPDATE]}]}
          attestors: [{name: one, cosign: {key: {kms: "gcpkms://a"}}}]
          validations: [{expression: "images.containers.all(it, verifyImageSignatures(it, [attestors.one]) > 0)", message: unsigned}]
    expect: {invalid: Stile cannot use a key in a KMS}

  - name: and TUF
    policies:
      - apiVersion: policies.kyverno.io/v1
        kind: ImageValidatingPolicy
        metadata: {name: a}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [""], resources: [pods], apiVersions: [v1], operations: [CREATE, UPDATE]}]}
          attestors: [{name: one, cosign: {key: {data: *one}, tuf: {mirror: a}}}]
          validations: [{expression: "images.containers.all(it, verifyImageSignatures(it, [attestors.one]) > 0)", message: unsigned}]
    expect: {invalid: "cosign.tuf: Stile cannot run this"}

  - name: and an attestation that is a plain referrer
    policies:
      - apiVersion: policies.kyverno.io/v1
        kind: ImageValidatingPolicy
        metadata: {name: a}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [""], resources: [pods], apiVersions: [v1], operations: [CREATE, UPDATE]}]}
          attestors: [{name: one, cosign: {key: {data: *one}}}]
          validations: [{expression: "images.containers.all(it, verifyImageSignatures(it, [attestors.one]) > 0)", message: unsigned}]
          attestations: [{name: a, referrer: {type: a}}]
    expect: {invalid: "referrer: Stile cannot run this"}

  - name: a digest does not take an unverified Pod out of the match conditions
    policies:
      - apiVersion: policies.kyverno.io/v1
        kind: ImageValidatingPolicy
        metadata: {name: a}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [""], resources: [pods], apiVersions: [v1], operations: [CREATE]}]}
          attestors: [{name: one, cosign: {key: {data: *one}}}]
          validations: [{expression: "images.containers.all(it, verifyImageSignatures(it, [attestors.one]) > 0)", message: refused}]
          matchConditions: [{name: tagged, expression: "object.spec.containers.exists(it, it.image.endsWith(':1'))"}]
          validationConfigurations: {required: false}
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:1"}, {name: c1, image: "a.example/app:unsigned"}]}}
    expect: {message: refused}

  - name: nor out of an expression of matchImageReferences
    policies:
      - apiVersion: policies.kyverno.io/v1
        kind: ImageValidatingPolicy
        metadata: {name: a}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [""], resources: [pods], apiVersions: [v1], operations: [CREATE]}]}
          attestors: [{name: one, cosign: {key: {data: *one}}}]
          validations: [{expression: "images.containers.all(it, verifyImageSignatures(it, [attestors.one]) > 0)", message: refused}]
          matchImageReferences: [{expression: "ref.endsWith(':1')"}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:1"}]}}
    expect: {values: {/spec/containers/0/image: "a.example/app:1@sha256:1111111111111111111111111111111111111111111111111111111111111111"}}

  - name: nor does another spelling
    policies:
      - apiVersion: policies.kyverno.io/v1
        kind: ImageValidatingPolicy
        metadata: {name: a}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [""], resources: [pods], apiVersions: [v1], operations: [CREATE]}]}
          attestors: [{name: one, cosign: {key: {data: *one}}}]
          validations: [{expression: "true", message: refused}]
          matchImageReferences: [{expression: "ref.startsWith('a.example/')"}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "A.example:443/app:unsigned"}]}}
    expect: {message: it has no signature}

  - name: attestations that differ give no payload, whatever the failure policy
    policies:
      - apiVersion: policies.kyverno.io/v1
        kind: ImageValidatingPolicy
        metadata: {name: a}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [""], resources: [pods], apiVersions: [v1], operations: [CREATE]}]}
          attestors: [{name: one, cosign: {key: {data: *one}}}]
          validations: [{expression: "images.containers.all(it, verifyAttestationSignatures(it, attestations.scan, [attestors.one]) > 0 && extractPayload(it, attestations.scan).predicate.critical < 5)", message: refused}]
          attestations: [{name: scan, intoto: {type: scan}}]
          failurePolicy: Ignore
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:both"}]}}
    expect: {message: that differ}

  - name: a digest that is already there does not take a Pod out of the match conditions
    policies:
      - apiVersion: policies.kyverno.io/v1
        kind: ImageValidatingPolicy
        metadata: {name: a}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [""], resources: [pods], apiVersions: [v1], operations: [CREATE]}]}
          attestors: [{name: one, cosign: {key: {data: *one}}}]
          validations: [{expression: "images.containers.all(it, verifyImageSignatures(it, [attestors.one]) > 0)", message: refused}]
          matchConditions: [{name: tagged, expression: "object.spec.containers.exists(it, it.image.endsWith(':unsigned'))"}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:unsigned@sha256:0000000000000000000000000000000000000000000000000000000000000000"}]}}
    expect: {message: refused}

  - name: an attestor that is listed twice counts once
    policies:
      - apiVersion: policies.kyverno.io/v1
        kind: ImageValidatingPolicy
        metadata: {name: a}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [""], resources: [pods], apiVersions: [v1], operations: [CREATE]}]}
          attestors: [{name: one, cosign: {key: {data: *one}}}]
          validations: [{expression: "images.containers.all(it, verifyImageSignatures(it, [attestors.one, attestors.one]) == 1)"}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:1"}]}}
    expect: {allowed: true}

  - name: one key under two names counts once, whatever is asked of its log
    policies:
      - apiVersion: policies.kyverno.io/v1
        kind: ImageValidatingPolicy
        metadata: {name: a}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [""], resources: [pods], apiVersions: [v1], operations: [CREATE]}]}
          attestors: [{name: one, cosign: {key: {data: *one}}}, {name: same, cosign: {key: {data: *one}, ctlog: {insecureIgnoreTlog: true}}}]
          validations: [{expression: "images.containers.all(it, verifyImageSignatures(it, [attestors.one, attestors.same]) == 1)"}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:1"}]}}
    expect: {allowed: true}

  - name: a Secret that is missing keeps no other attestor from counting
    policies: &with-a-lost-secret
      - apiVersion: policies.kyverno.io/v1
        kind: ImageValidatingPolicy
        metadata: {name: a}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [""], resources: [pods], apiVersions: [v1], operations: [CREATE]}]}
          attestors: [{name: lost, cosign: {key: {kms: "k8s://keys/lost"}}}, {name: one, cosign: {key: {data: *one}}}]
          validations: [{expression: "images.containers.all(it, verifyImageSignatures(it, [attestors.lost, attestors.one]) == 1)"}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:1"}]}}
    expect: {allowed: true}

  - name: but is an error if no other has signed
    policies: *with-a-lost-secret
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:unsigned"}]}}
    expect: {allowed: false, errors: [the Secret keys/lost does not exist]}
