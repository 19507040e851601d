# These have the API server make both calls for a Pod, and then do not match it.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: unmatched-patch, namespace: shop}
spec:
  type: Patch
  match: [{select: $.kind, matchValue: Pod}, {select: $.spec.schedulerName, matchValue: batch}]
  patch: [{op: add, path: /metadata/labels/batch, value: '"true"'}]
---
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: unmatched-check, namespace: shop}
spec:
  type: Reject
  match: [{select: $.kind, matchValue: Pod}, {select: $.spec.schedulerName, matchValue: retired}]
