apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: node-placement
spec:
  description: |
    Gives Pods a node selector and tolerations.
    It changes new Pods and Jobs, and the template of any other controller when that is created or edited.
    A key of the node selector that is set keeps its value, so this is a default and confines nobody. Tolerations are appended.
    A Pod that has its Node already, by `nodeName` or from a DaemonSet, gets only the tolerations.
  parameters:
    type: object
    properties:
      nodeSelector:
        description: Labels that the Node must have. Give this, `tolerations` or both.
        type: object
        additionalProperties: {type: string, pattern: &value "^([A-Za-z0-9]([A-Za-z0-9._-]{0,61}[A-Za-z0-9])?)?$"}
        default: {}
        example: {example.com/pool: batch}
      tolerations:
        description: Each is added unless the Pod has one with the same key, operator, value and effect.
        type: array
        uniqueItems: true
        items:
          type: object
          properties:
            key:
              description: The key of the taint.
              type: string
              pattern: "^([a-z0-9.-]{1,253}/)?[A-Za-z0-9]([A-Za-z0-9._-]{0,61}[A-Za-z0-9])?$"
            operator: {description: Equal unless it is given., type: string, enum: [Equal, Exists]}
            value: {description: The value of the taint., type: string, pattern: *value}
            effect: {description: Any unless it is given., type: string, enum: [NoSchedule, PreferNoSchedule, NoExecute]}
            tolerationSeconds: {description: How long a NoExecute taint is borne., type: integer}
        default: []
        example: [{key: example.com/pool, value: batch, effect: NoSchedule}]
      namespaces:
        description: Only these namespaces, where `*` stands for any text. With none, all.
        type: array
        items: &namespace {type: string, pattern: "^[a-z0-9*-]+$"}
        default: []
      excludeNamespaces:
        description: Never these namespaces, where `*` stands for any text.
        type: array
        items: *namespace
        default: []
      namespaceSelector:
        description: Only namespaces with these labels, and the objects in them.
        type: object
        properties: &selector
          matchLabels:
            description: Labels that must have these values.
            type: object
            additionalProperties: {type: string, pattern: "^[A-Za-z0-9._-]*$"}
          matchExpressions:
            description: Tests that must all hold, as in any label selector.
            type: array
            items:
              type: object
              required: [key, operator]
              properties:
                key: {description: The label., type: string}
                operator: {description: The test., type: string, enum: [In, NotIn, Exists, DoesNotExist]}
                values: {description: For In and NotIn., type: array, items: {type: string}, default: []}
      selector:
        description: Only Pods, and pod templates, with these labels.
        type: object
        properties: *selector
  kinds: [Pod]
  cue: |
    import (
      "list"
      "stile.dev/k8s"
    )

    object:  _
    request: _

    // An instance whose parameters conflict with this is invalid. The API server would refuse each Pod with such a toleration.
    parameters: {
      nodeSelector: _
      tolerations:  _
      if len(nodeSelector) + len(tolerations) == 0 {error("give `nodeSelector`, `tolerations` or both")}
      for it in tolerations let exists = (*it.operator | "") == "Exists" {
        if exists && (*it.value | "") != "" {error("a toleration with the operator Exists takes no value")}
        if !exists && it.key == _|_ {error("a toleration with no key needs the operator Exists")}
        if it.tolerationSeconds != _|_ && (*it.effect | "") != "NoExecute" {
          error("a toleration with tolerationSeconds needs the effect NoExecute")
        }
      }
    }

    // A Pod that is meant for one Node would never run if that Node lacked the labels. A DaemonSet itself can still choose.
    _daemonSets: [for it in *object.metadata.ownerReferences | [] if it.kind == "DaemonSet" {it}]
    _hasItsNode: (*object.spec.nodeName | "") != "" || request.kind.kind == "Pod" && len(_daemonSets) > 0

    // A function: it takes a toleration as `of`, and gives what that tolerates as `id`.
    #Taint: {
      of: _
      id: [*of.key | "", *of.operator | "Equal", *of.value | "", *of.effect | ""]
    }

    if k8s.MatchesSelector(object, *parameters.selector | {}) {
      if !_hasItsNode {
        defaults: spec: nodeSelector: parameters.nodeSelector
      }

      // An open list gains items. A toleration of the Pod's own keeps its tolerationSeconds.
      let own = [for it in *object.spec.tolerations | [] {(#Taint & {of: it}).id}]
      defaults: spec: tolerations: [for it in parameters.tolerations if !list.Contains(own, (#Taint & {of: it}).id) {it}, ...]
    }

    // The instance's own spec.match must hold as well.
    match: {
      namespaces:        parameters.namespaces
      excludeNamespaces: parameters.excludeNamespaces
      namespaceSelector: *parameters.namespaceSelector | {}
    }
