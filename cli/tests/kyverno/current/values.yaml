apiVersion: cli.kyverno.io/v1alpha1
kind: Values
metadata: {name: values}
globalValues:
  registry: ghcr.io
policies:
  - name: z-team
    rules:
      - name: from-directory
        values:
          directory.data."example.com/team": payments
  - name: images
    rules:
      - name: autogen-registry
        values: {registry: quay.io}
  - name: guard
    resources:
      - name: thawed
        values: {request.operation: UPDATE, request.oldObject.data.state: frozen}
      - name: open
        values: {request.operation: UPDATE}
      - name: going
        values: {request.operation: DELETE}
namespaceSelector:
  - {name: shop, labels: {stage: production}}
subresources:
  - subresource: {name: pods/exec, kind: PodExecOptions, version: v1}
    parentResource: {name: pods, kind: Pod, version: v1}
