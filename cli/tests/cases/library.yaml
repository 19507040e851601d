name: node-placement chooses the Nodes of a DaemonSet itself
policies: [{kind: ClusterTemplatePolicy, spec: {template: node-placement, parameters: {nodeSelector: {pool: a}}}}]
resource: {apiVersion: apps/v1, kind: DaemonSet, spec: {containers: null, template: {spec: {containers: [{name: a, image: a}]}}}}
has: {/spec/template/spec/nodeSelector: {pool: a}}
---
name: node-placement adds no toleration that differs only in its seconds
policies:
  - kind: ClusterTemplatePolicy
    spec: {template: node-placement, parameters: {tolerations: [{key: a, operator: Exists, effect: NoExecute, tolerationSeconds: 60}]}}
resource: {spec: {tolerations: [{key: a, operator: Exists, effect: NoExecute, tolerationSeconds: 5}]}}
patch: []
---
name: a list that a chart leaves empty is no error in a built-in template
policies:
  - {kind: ClusterTemplatePolicy, spec: {template: no-host-access}}
  - {kind: ClusterTemplatePolicy, spec: {template: no-latest-tag}}
resource: {spec: {containers: [{name: a, image: "a:1", ports: null}]}}
patch: []
