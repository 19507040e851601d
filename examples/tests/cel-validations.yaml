# Tests the validating policies of examples/cel.
apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: cel-validations
policies: [../cel/fixed-tags.yaml, ../cel/known-hosts.yaml, ../cel/few-replicas.yaml]
settings: {exceptionNamespaces: [policy-exceptions]}
cluster:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: hosts, namespace: shop}, data: {allowed: shop.example api.example}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: limits, namespace: shop}, data: {replicas: "5"}}
cases:
  - name: an image needs a tag
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: web, image: web}]}}
    expect: {message: "these containers need a fixed tag: web"}

  - name: the exception spares a namespace
    resource: {apiVersion: v1, kind: Pod, metadata: {name: web, namespace: legacy}, spec: {containers: [{name: web, image: web}]}}
    expect: {allowed: true}

  - name: a listed host is admitted
    resource: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: shop}, spec: {rules: [{host: api.example}]}}
    expect: {allowed: true}

  - name: another host is denied
    resource: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: shop}, spec: {rules: [{host: bank.example}]}}
    expect: {message: "use one of these hosts: shop.example, api.example"}

  - name: replicas are limited by the parameters
    resource:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec:
        replicas: 7
        selector: {matchLabels: {app: web}}
        template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1"}]}}
    expect: {message: at most 5 replicas}

  - name: a label stays one segment of a URL, and a number in the response is a double
    policies:
      - apiVersion: policies.kyverno.io/v1
        kind: ValidatingPolicy
        metadata: {name: known-team}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE]}]}
          variables:
            - {name: base, expression: "'https://teams.example/v1'"}
            - {name: url, expression: "variables.base + '/' + object.data.team + '/owner'"}
          validations:
            - expression: http.Get(variables.url).members + 1.0 == 4.0
            - expression: http.Get('%s/%s/owner'.format([variables.base, object.data.team])).members == 3.0
    http: [{url: "https://teams.example/v1/x%2F..%2Fadmin%3Fb%23/owner", body: {members: 3}}]
    resource: {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {team: "x/../admin?b#"}}
    expect: {allowed: true}
