apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: allowed-storage-classes
spec:
  description: |
    Refuses claims for any but the listed StorageClasses.
    It checks PersistentVolumeClaims, the volumeClaimTemplates of StatefulSets, and the ephemeral volumes of Pods and of their
    controllers. The annotation volume.beta.kubernetes.io/storage-class counts too.
    A template may leave the class out, and its claims are checked once the API server has given them the default class.
    A claim that still has none, as in a file, could bind any volume that has no class. It passes only if "" is listed.
  parameters:
    type: object
    required: [storageClasses]
    properties:
      storageClasses:
        description: The names of the StorageClasses.
        type: array
        minItems: 1
        items: {type: string, maxLength: 253, pattern: "^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)?$"}
        example: [standard, fast]
  kinds: [PersistentVolumeClaim, StatefulSet, Pod]
  cue: |
    import (
      "encoding/json"
      "list"
    )

    parameters: _
    object:     _

    let annotation = "volume.beta.kubernetes.io/storage-class"
    let advice = "use one of the StorageClasses \(json.Marshal(parameters.storageClasses))"

    _class: or(parameters.storageClasses) | error(advice)
    _claim: {
      metadata?: annotations?: (annotation)?: _class
      spec?: storageClassName?: _class
    }

    // A StatefulSet is seen twice: as it is, and its pod template as a Pod.
    if object.kind == "StatefulSet" {
      require: spec: volumeClaimTemplates?: [..._claim]
    }
    if object.kind == "Pod" {
      require: spec: volumes?: [...{ephemeral?: volumeClaimTemplate?: _claim}]
    }
    if object.kind == "PersistentVolumeClaim" {
      require: _claim
      if object.metadata.annotations[annotation] == _|_ && !list.Contains(parameters.storageClasses, "") {
        require: spec: storageClassName!: _class
      }
    }
