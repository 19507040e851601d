apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: templates
policies: [../templates]
cases:
  - name: a Deployment needs the label
    resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}
    expect:
      message: the label team is required

  - name: any value will do
    resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {team: shop}}}
    expect:
      unchanged: true

  - name: the waiver spares its namespace
    resource: &legacy {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: legacy}}
    request: {now: "2030-01-30T23:59:59Z"}
    expect:
      allowed: true

  - name: until it expires
    resource: *legacy
    request: {now: "2030-01-31T00:00:00Z"}
    expect:
      allowed: false
