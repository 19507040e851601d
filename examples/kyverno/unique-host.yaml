# Refuses a new Ingress for a host that another namespace has.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: unique-host
spec:
  rules:
    - name: not-taken
      match:
        any:
          - resources: {kinds: [Ingress], operations: [CREATE]}
      context:
        - name: taken
          apiCall:
            urlPath: /apis/networking.k8s.io/v1/ingresses?fieldSelector=metadata.namespace!={{ request.namespace }}
            jmesPath: items[].spec.rules[].host
      validate:
        failureAction: Enforce
        message: another namespace has this host
        deny:
          conditions:
            any:
              - {key: "{{ request.object.spec.rules[].host }}", operator: AnyIn, value: "{{ taken }}"}
