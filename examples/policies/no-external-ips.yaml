# Refuses a Service that claims external IPs, with which it could intercept other Pods' traffic.
# A ModRule in kubemod-system can cover every namespace.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata:
  name: no-external-ips
  namespace: kubemod-system
spec:
  type: Reject
  targetNamespaceRegex: .*
  rejectMessage: externalIPs are not allowed, and {{ .Target.metadata.name }} has {{ join ", " .Target.spec.externalIPs }}
  match:
    - select: $.kind == "Service" && length($.spec.externalIPs) > 0
