apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: allowed-storage-classes
policies:
  - apiVersion: stile.dev/v1alpha1
    kind: ClusterTemplatePolicy
    metadata: {name: allowed-storage-classes}
    spec:
      template: allowed-storage-classes
      parameters: {storageClasses: [standard, fast]}
cases:
  - name: a listed class passes
    resource: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: &data {name: data, namespace: shop}, spec: {storageClassName: fast}}
    expect: {allowed: true}

  - name: another is refused
    resource: &gold {apiVersion: v1, kind: PersistentVolumeClaim, metadata: *data, spec: {storageClassName: gold}}
    expect:
      message: 'spec.storageClassName is "gold": use one of the StorageClasses ["standard","fast"]'

  - name: the old annotation counts, whatever the field says
    resource:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data, namespace: shop, annotations: {volume.beta.kubernetes.io/storage-class: gold}}
      spec: {storageClassName: fast}
    expect: {message: 'storage-class"] is "gold"'}

  - name: and is enough by itself
    resource:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data, namespace: shop, annotations: {volume.beta.kubernetes.io/storage-class: fast}}
      spec: {}
    expect: {allowed: true}

  - name: a claim with no class is refused
    resource: &classless {apiVersion: v1, kind: PersistentVolumeClaim, metadata: *data, spec: {volumeName: disk}}
    expect: {message: "spec.storageClassName is missing: use one of"}

  - name: and so is the empty class
    resource: &empty {apiVersion: v1, kind: PersistentVolumeClaim, metadata: *data, spec: {storageClassName: ""}}
    expect: {message: 'spec.storageClassName is ""'}

  - name: unless that is listed
    policies: &static
      - apiVersion: stile.dev/v1alpha1
        kind: ClusterTemplatePolicy
        metadata: {name: allowed-storage-classes}
        spec: {template: allowed-storage-classes, parameters: {storageClasses: [""]}}
    resource: *empty
    expect: {allowed: true}

  - name: which also lets a claim have none
    policies: *static
    resource: *classless
    expect: {allowed: true}

  - name: an old claim can still be bound
    resource: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: *data, spec: {storageClassName: gold, volumeName: disk}}
    request: {oldObject: *gold}
    expect: {allowed: true}

  - name: a StatefulSet's claims and its ephemeral volumes are checked
    resource:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: *data
      spec:
        volumeClaimTemplates:
          - {metadata: {name: a}, spec: {storageClassName: fast}}
          - {metadata: {name: b}, spec: {storageClassName: gold}}
        template:
          spec: &scratch
            containers: [{name: app, image: app}]
            volumes:
              - {name: tmp, emptyDir: {}}
              - {name: scratch, ephemeral: {volumeClaimTemplate: {spec: {storageClassName: gold}}}}
    expect:
      message: >-
        spec.volumeClaimTemplates[1].spec.storageClassName is "gold": use one of the StorageClasses ["standard","fast"];
        spec.template.spec.volumes[scratch].ephemeral.volumeClaimTemplate.spec.storageClassName is "gold"

  - name: so is the annotation in a template
    resource:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: *data
      spec:
        volumeClaimTemplates: [{metadata: {name: a, annotations: {volume.beta.kubernetes.io/storage-class: gold}}}]
    expect: {message: is "gold"}

  - name: and the ephemeral volume of a Pod
    resource: {apiVersion: v1, kind: Pod, metadata: *data, spec: *scratch}
    expect: {message: "spec.volumes[scratch].ephemeral"}

  - name: a template may leave the class to the cluster's default
    resource:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: *data
      spec:
        volumeClaimTemplates: [{metadata: {name: a}, spec: {accessModes: [ReadWriteOnce]}}]
        template:
          spec:
            containers: [{name: app, image: app}]
            volumes: [{name: scratch, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce]}}}}]
    expect: {allowed: true}
