# Gives a Pod that asks for it a sidecar and a shared volume. Its controller's template gets them too.
apiVersion: policies.kyverno.io/v1
kind: MutatingPolicy
metadata:
  name: log-shipper
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
  matchConditions:
    - name: asks-for-it
      expression: object.metadata.?labels.logs.orValue('') == 'ship'
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: |
          Object{spec: Object.spec{
            volumes: [Object.spec.volumes{name: 'logs', emptyDir: Object.spec.volumes.emptyDir{}}],
            containers: [Object.spec.containers{name: 'shipper', image: 'registry.example/shipper:2'}]
          }}
    # This one sees the sidecar that the first has added.
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: |
          Object{spec: Object.spec{containers: object.spec.containers.map(c, Object.spec.containers{
            name: c.name,
            volumeMounts: [Object.spec.containers.volumeMounts{name: 'logs', mountPath: '/var/log/app'}]
          })}}
