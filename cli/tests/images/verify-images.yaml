apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: verify-images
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
  - {image: "a.example/app:lead", signatures: [{subject: lead@acme.example}]}
  - {image: "a.example/app:pair", signatures: [{subject: lead@acme.example}, {subject: peer@acme.example}]}
  - {image: "a.example/app:stages", signatures: [{key: *one, annotations: {stage: test}}, {key: *one, annotations: {stage: scan}}]}
cases:
  - name: without a count every entry must have signed
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {publicKeys: *one}}, {keys: {publicKeys: *two}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:1"}]}}
    expect: {message: "it needs 2 of 2 attestors, and has 1"}

  - name: a count is enough
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{count: 1, entries: [{keys: {publicKeys: *two}}, {keys: {publicKeys: *one}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:1"}]}}
    expect: {values: {/spec/containers/0/image: "a.example/app:1@sha256:1111111111111111111111111111111111111111111111111111111111111111"}}

  - name: every set must hold
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}, {entries: [{keys: {publicKeys: *two}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:1"}]}}
    expect: {message: by another key}

  - name: each of several keys is an entry
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {publicKeys: &both "-----BEGIN PUBLIC KEY-----\nAAAA\n-----END PUBLIC KEY-----\n-----BEGIN PUBLIC KEY-----\nBBBB\n-----END PUBLIC KEY-----"}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:1"}]}}
    expect: {message: "it needs 2 of 2"}

  - name: and all of them may have signed
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {publicKeys: *both}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:both"}]}}
    expect: {allowed: true}

  - name: a nested set counts as one entry
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{count: 1, entries: [{keyless: {subject: nobody}}, {attestor: {entries: [{keys: {publicKeys: *one}}, {keys: {publicKeys: *two}}]}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:1"}]}}
    expect: {message: "it needs 1 of 2 attestors, and has 0"}

  - name: and holds if its own entries do
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{count: 1, entries: [{keyless: {subject: nobody}}, {attestor: {entries: [{keys: {publicKeys: *one}}, {keys: {publicKeys: *two}}]}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:both"}]}}
    expect: {allowed: true}

  - name: the oldest form still works
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{image: "a.example/*", key: *two}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:1"}]}}
    expect: {message: by another key}

  - name: a key may come from a ConfigMap
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              context: [{name: keys, configMap: {name: keys, namespace: default}}]
              verifyImages: [{imageReferences: ["*"], attestors: [{entries: [{keys: {publicKeys: "{{ keys.data.own }}"}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:1"}]}}
    cluster: [{apiVersion: v1, kind: ConfigMap, metadata: {name: keys}, data: {own: *one}}]
    expect: {values: {/spec/containers/0/image: "a.example/app:1@sha256:1111111111111111111111111111111111111111111111111111111111111111"}}

  - name: but no variable may name a Secret
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              context: [{name: key, variable: {value: "k8s://default/a"}}]
              verifyImages: [{imageReferences: ["*"], attestors: [{entries: [{keys: {publicKeys: "{{ key }}"}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:1"}]}}
    expect: {message: cannot name a Secret}

  - name: a digest in place of the tag is no way around a wildcard for tags
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/app:*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app@sha256:0000000000000000000000000000000000000000000000000000000000000000"}]}}
    expect: {message: it has no signature}

  - name: nor is another spelling of the registry
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "A.example:443/app:unsigned"}]}}
    expect: {message: it has no signature}

  - name: nor a short name on Docker Hub
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["docker.io/library/*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "nginx:unsigned"}]}}
    expect: {message: it has no signature}

  - name: nor an image volume
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:1"}], volumes: [{name: a, image: {reference: "a.example/app:unsigned"}}]}}
    expect: {message: it has no signature}

  - name: a skipped tag is left alone
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], skipImageReferences: ["*:debug"], attestors: [{entries: [{keys: {publicKeys: *one}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:debug"}]}}
    expect: {unchanged: true}

  - name: but not before a digest
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], skipImageReferences: ["*:debug*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:debug@sha256:0000000000000000000000000000000000000000000000000000000000000000"}]}}
    expect: {message: it has no signature}

  - name: an update keeps the images that it does not change
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:unsigned"}]}}
    request: {oldObject: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:unsigned"}]}}}
    expect: {unchanged: true}

  - name: and is checked for those that it does
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:unsigned"}]}}
    request: {oldObject: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:1"}]}}}
    expect: {message: it has no signature}

  - name: the digest is written after what later policies add
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}]}]
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: z}
        spec: {rules: [{name: r, match: {resources: {kinds: [Pod]}}, mutate: {patchStrategicMerge: {spec: {initContainers: [{name: more, image: "a.example/app:1"}]}}}}]}
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "b.example/app:1"}]}}
    expect: {values: {/spec/initContainers/0/image: "a.example/app:1@sha256:1111111111111111111111111111111111111111111111111111111111111111"}}

  - name: verifyDigest alone asks no registry
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], mutateDigest: false, required: false}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:other"}]}}
    expect: {message: "missing digest for a.example/app:other"}

  - name: mutateDigest alone verifies nothing
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], required: false}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:unsigned"}]}}
    expect: {unchanged: false}

  - name: a required image needs an attestor of the rule
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}]}, {imageReferences: ["*"]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "nginx:unsigned"}]}}
    expect: {message: unverified image}

  - name: a check that audits neither denies nor writes
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], failureAction: Audit, mutateDigest: false, verifyDigest: false, attestors: [{entries: [{keys: {publicKeys: *one}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:unsigned"}]}}
    expect: {unchanged: true, audits: [it has no signature]}

  - name: nor does one where an override audits
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          validationFailureActionOverrides: [{action: Audit, namespaces: [default]}]
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:1"}]}}
    expect: {unchanged: true, audits: []}

  - name: warn mode misses no digest that it would have written
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a, annotations: {stile.dev/mode: warn}}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:1"}]}}
    expect: {unchanged: true, warnings: [would]}

  - name: an extractor finds the images of another kind
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Task]}}
              imageExtractors: {Task: [{path: /spec/steps/*/image}]}
              verifyImages: [{imageReferences: ["*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}]}]
    resource: {apiVersion: shop.example/v1, kind: Task, metadata: {name: a}, spec: {steps: [{image: "a.example/app:1"}]}}
    expect: {values: {/spec/steps/0/image: "a.example/app:1@sha256:1111111111111111111111111111111111111111111111111111111111111111"}}

  - name: and may cut them from a text
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Task]}}
              imageExtractors: {Task: [{path: /spec/steps/*, value: image, jmesPath: "trim_prefix(@, 'oci://')"}]}
              verifyImages: [{imageReferences: ["a.example/*"], mutateDigest: false, verifyDigest: false, attestors: [{entries: [{keys: {publicKeys: *one}}]}]}]
    resource: {apiVersion: shop.example/v1, kind: Task, metadata: {name: a}, spec: {steps: [{image: "oci://a.example/app:unsigned"}]}}
    expect: {message: it has no signature}

  - name: every attestation of the type must meet the conditions
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}], attestations: [{type: scan, conditions: [{all: [{key: "{{ critical }}", operator: Equals, value: 0}]}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:both"}]}}
    expect: {message: "its attestation scan fails: the condition on"}

  - name: a field that it lacks is a failure and no error
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          failurePolicy: Ignore
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}], attestations: [{type: scan, conditions: [{all: [{key: "{{ high }}", operator: Equals, value: 0}]}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:1"}]}}
    expect: {message: its attestation scan fails}

  - name: its fields hide no variable
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}], attestations: [{type: scan, conditions: [{all: [{key: "{{ request.namespace }}", operator: Equals, value: default}]}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:1"}]}}
    expect: {values: {/spec/containers/0/image: "a.example/app:1@sha256:1111111111111111111111111111111111111111111111111111111111111111"}}

  - name: and are no wildcards
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}], attestations: [{type: build, conditions: [{all: [{key: own, operator: Equals, value: "{{ builder }}"}]}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:1"}]}}
    expect: {message: its attestation build fails}

  - name: a type that is missing is named
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}], attestations: [{type: sbom}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:1"}]}}
    expect: {message: it has no attestation of the type sbom}

  - name: validate compares named attestations
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}], attestations: [{name: scan, type: scan}, {name: build, type: build}], validate: {message: "scanned at {{ scan.finished }}", deny: {conditions: {any: [{key: "{{ scan.finished }}", operator: GreaterThan, value: "{{ build.finished }}"}]}}}}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: "a.example/app:1"}]}}
    expect: {message: scanned at 2}

  - name: a KMS is refused
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {kms: "awskms:///alias/a"}}]}]}]
    expect: {invalid: "entries[0]: Stile cannot use a key in a KMS"}

  - name: so are certificates
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{certificates: {cert: a}}]}]}]
    expect: {invalid: "entries[0].certificates: Stile cannot run this"}

  - name: and an authority for timestamps
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keyless: {subject: a, ctlog: {tsaCertChain: a}}}]}]}]
    expect: {invalid: "keyless.ctlog.tsaCertChain: Stile cannot run this"}

  - name: a keyless attestor needs a subject
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keyless: {issuer: a}}]}]}]
    expect: {invalid: "needs a subject"}

  - name: an attestation needs an attestor
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestations: [{type: scan}]}]
    expect: {invalid: "attestations[0]: needs attestors"}

  - name: a set needs an entry
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{count: 0}]}]
    expect: {invalid: "needs at least one of entries"}

  - name: a nested set has its fields checked
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{attestor: {entrys: []}}]}]}]
    expect: {invalid: "entries[0].attestor.entrys: unknown field"}

  - name: the object cannot write a regex
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keyless: {subjectRegExp: "^a/{{ request.object.metadata.name }}"}}]}]}]
    expect: {invalid: "subjectRegExp: cannot read the object"}

  - name: a digest does not take an unverified Pod out of the preconditions
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              preconditions: {all: [{key: "{{ request.object.spec.containers[].image }}", operator: AnyIn, value: ["*:1"]}]}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:1"}, {name: c1, image: "a.example/app:unsigned"}]}}
    expect: {message: it has no signature}

  - name: a verified one gets its digest all the same
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              preconditions: {all: [{key: "{{ request.object.spec.containers[].image }}", operator: AnyIn, value: ["*:1"]}]}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:1"}]}}
    expect: {values: {/spec/containers/0/image: "a.example/app:1@sha256:1111111111111111111111111111111111111111111111111111111111111111"}}

  - name: a denial is tried on every attestation of the type
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestations: [{type: scan, name: scan, attestors: [{entries: [{keys: {publicKeys: *one}}]}]}], validate: {message: critical, deny: {conditions: {any: [{key: "{{ scan.critical }}", operator: GreaterThan, value: 0}]}}}}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:both"}]}}
    expect: {message: critical}

  - name: a short name of Docker Hub is a way to write an image
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["nginx*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "docker.io/library/nginx:unsigned"}]}}
    expect: {message: it has no signature}

  - name: a field that the object lacks is no way around an attestor
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          failurePolicy: Ignore
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {publicKeys: *one}, annotations: {team: "{{ request.object.metadata.labels.team }}"}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:unsigned"}]}}
    expect: {message: failed to verify image}

  - name: a check that only audits does not meet what an enforced one requires
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"]}, {imageReferences: ["a.example/*"], failureAction: Audit, mutateDigest: false, attestors: [{entries: [{keys: {publicKeys: *one}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:unsigned"}]}}
    expect: {message: the rule has no attestor for it}

  - name: a pattern for every tag also skips the digests
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], skipImageReferences: ["a.example/app:*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:unsigned@sha256:0000000000000000000000000000000000000000000000000000000000000000"}]}}
    expect: {allowed: true}

  - name: a missing signature is named before a missing digest
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], mutateDigest: false, attestors: [{entries: [{keys: {publicKeys: *one}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:1"}, {name: c1, image: "a.example/app:unsigned"}]}}
    expect: {message: it has no signature}

  - name: a star in a predicate is in no list
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestations: [{type: build, attestors: [{entries: [{keys: {publicKeys: *one}}]}], conditions: [{all: [{key: "{{ builder }}", operator: AllIn, value: [ci]}]}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:1"}]}}
    expect: {message: its attestation build fails}

  - name: another policy's digest does not take a Pod out of the preconditions
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              preconditions: {all: [{key: "{{ request.object.spec.containers[].image }}", operator: AnyIn, value: ["*:unsigned"]}]}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}]}]
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: digests}
        spec:
          validationFailureAction: Enforce
          rules: [{name: r, match: {resources: {kinds: [Pod]}}, verifyImages: [{imageReferences: ["*"], required: false}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:unsigned"}]}}
    expect: {message: it has no signature}

  - name: nor does one that its author writes
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              preconditions: {all: [{key: "{{ request.object.spec.containers[].image }}", operator: AnyIn, value: ["*:unsigned"]}]}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:unsigned@sha256:0000000000000000000000000000000000000000000000000000000000000000"}]}}
    expect: {message: it has no signature}

  - name: a digest brings no other tag under the preconditions
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              preconditions: {all: [{key: "{{ request.object.spec.containers[].image }}", operator: AnyIn, value: ["*:prod"]}]}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:unsigned@sha256:0000000000000000000000000000000000000000000000000000000000000000"}]}}
    expect: {allowed: true}

  - name: a key that is listed twice counts once
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{count: 2, entries: [{keys: {publicKeys: *one}}, {keys: {publicKeys: *one}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:1"}]}}
    expect: {message: "it needs 2 of 2 attestors, and has 1: a signer who fits several of them counts once"}

  - name: a star in a predicate does not meet AnyIn
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestations: [{type: build, attestors: [{entries: [{keys: {publicKeys: *one}}]}], conditions: [{all: [{key: "{{ builder }}", operator: AnyIn, value: [ci]}]}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:1"}]}}
    expect: {message: "the condition on {{ builder }}"}

  - name: a digest takes no Pod out of a precondition on the variable images
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              preconditions: {all: [{key: "{{ images.containers.*.reference }}", operator: AnyIn, value: ["*:unsigned"]}]}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:unsigned@sha256:0000000000000000000000000000000000000000000000000000000000000000"}]}}
    expect: {message: it has no signature}

  - name: a key counts once however it is folded
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{count: 2, entries: [{keys: {publicKeys: "-----BEGIN PUBLIC KEY-----\nAA\r\nAA\n-----END PUBLIC KEY-----"}}, {keys: {publicKeys: *one}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:1"}]}}
    expect: {message: counts once}

  - name: two keys in one entry meet a count of two
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{count: 2, entries: [{keys: {publicKeys: "-----BEGIN PUBLIC KEY-----\nAAAA\n-----END PUBLIC KEY-----\n-----BEGIN PUBLIC KEY-----\nBBBB\n-----END PUBLIC KEY-----"}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:both"}]}}
    expect: {allowed: true}

  - name: two keys from one variable meet a count of two
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              context: [{name: keys, variable: {value: [*one, *two], jmesPath: "join('', @)"}}]
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{count: 2, entries: [{keys: {publicKeys: "{{ keys }}"}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:both"}]}}
    expect: {allowed: true}

  - name: a subject that fits two entries counts once, even if one is nested
    policies: &two-people
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages:
                - imageReferences: ["a.example/*"]
                  attestors: [{count: 2, entries: [{keyless: {subject: "*@acme.example"}}, {attestor: {entries: [{keyless: {subject: lead@acme.example}}]}}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:lead"}]}}
    expect: {message: counts once}

  - name: a second subject then meets the count
    policies: *two-people
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:pair"}]}}
    expect: {allowed: true}

  - name: nested sets that overlap are searched for a second signer
    policies: &overlapping
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages:
                - imageReferences: ["a.example/*"]
                  attestors: [{count: 2, entries: [{attestor: {count: 1, entries: [{keys: {publicKeys: *one}}, {keys: {publicKeys: *two}}]}}, {keys: {publicKeys: *one}}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:both"}]}}
    expect: {allowed: true}

  - name: and fail if they have none
    policies: *overlapping
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:1"}]}}
    expect: {message: counts once}

  - name: one key counts for each annotation that is asked of it
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages:
                - imageReferences: ["a.example/*"]
                  attestors: [{count: 2, entries: [{keys: {publicKeys: *one}, annotations: {stage: test}}, {keys: {publicKeys: *one}, annotations: {stage: scan}}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:stages"}]}}
    expect: {allowed: true}

  - name: a canned signature may be by the second key of a Secret
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {secret: {namespace: default, name: keys}}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app:1"}]}}
    cluster:
      - apiVersion: v1
        kind: Secret
        metadata: {name: keys}
        data: {cosign.pub: LS0tLS1CRUdJTiBQVUJMSUMgS0VZLS0tLS0KQkJCQgotLS0tLUVORCBQVUJMSUMgS0VZLS0tLS0KLS0tLS1CRUdJTiBQVUJMSUMgS0VZLS0tLS0KQUFBQQotLS0tLUVORCBQVUJMSUMgS0VZLS0tLS0=}
    expect: {allowed: true}

  - name: a precondition can exempt a digest
    policies:
      - apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: a}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: r
              match: {resources: {kinds: [Pod]}}
              preconditions: {all: [{key: "{{ images.containers.*.reference }}", operator: AnyNotIn, value: ["a.example/app@sha256:0000000000000000000000000000000000000000000000000000000000000000"]}]}
              verifyImages: [{imageReferences: ["a.example/*"], attestors: [{entries: [{keys: {publicKeys: *one}}]}]}]
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c0, image: "a.example/app@sha256:0000000000000000000000000000000000000000000000000000000000000000"}]}}
    expect: {allowed: true}
