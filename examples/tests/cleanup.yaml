apiVersion: stile.dev/v1alpha1
kind: PolicyTest
metadata:
  name: cleanup
policies: [../cleanup]
cases:
  - name: a Job that completed eight days ago is deleted
    resource: &job {apiVersion: batch/v1, kind: Job, metadata: {name: import, namespace: shop}, status: {completionTime: "2030-01-01T00:00:00Z"}}
    request: {now: "2030-01-09T00:00:00Z"}
    expect: {deleted: [Job shop/import]}
  - name: after six days it is kept
    resource: *job
    request: {now: "2030-01-07T00:00:00Z"}
    expect: {deleted: []}
  - name: a preview is deleted after three days
    resource: &preview
      {apiVersion: v1, kind: Namespace, metadata: {name: pr-7, labels: {purpose: preview}, creationTimestamp: "2030-01-01T00:00:00Z"}}
    request: {now: "2030-01-05T00:00:00Z"}
    expect: {deleted: [Namespace pr-7]}
  - name: and no sooner
    resource: *preview
    request: {now: "2030-01-03T00:00:00Z"}
    expect: {deleted: []}
