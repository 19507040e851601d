apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: required-probes
spec:
  description: |
    Refuses containers that lack some probes.
    It checks Pods and the templates of their controllers, with sidecars. Other init containers and ephemeral ones can have none.
    A Pod that runs to completion, as a Job's does, needs none: its restartPolicy is Never or OnFailure.
  parameters:
    type: object
    properties:
      probes:
        description: The probes that each container must have.
        type: array
        minItems: 1
        uniqueItems: true
        items: {type: string, enum: [livenessProbe, readinessProbe, startupProbe]}
        default: [livenessProbe, readinessProbe]
  kinds: [Pod]
  cue: |
    import "stile.dev/k8s"

    parameters: _
    object:     _

    if (*object.spec.restartPolicy | "Always") == "Always" {
      // Stile asks no container for a field that Kubernetes forbids it.
      require: spec: [k8s.Containers]: [...{
        for probe in parameters.probes {(probe)!: _}
      }]
    }
