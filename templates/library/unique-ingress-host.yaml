apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: unique-ingress-host
spec:
  description: |
    Refuses an Ingress for a host that another Ingress has.
    It compares the hosts of their rules, in any case. A wildcard such as *.example.com overlaps each host that it stands for.
    An update is checked only for the hosts that it adds. Rules with no host are passed over, and so are the hosts under `tls`.
    It lists the Ingresses of the whole cluster, so only a ClusterTemplatePolicy can use it. Two that arrive in the same
    instant cannot see each other; `stile scan` of the cluster finds them.
  parameters:
    type: object
    properties:
      allowSameNamespace:
        description: With true, the Ingresses of one namespace may share a host, as canaries and cert-manager's solvers do.
        type: boolean
        default: false
  template: |
    apiVersion: kyverno.io/v1
    kind: ClusterPolicy
    spec:
      rules:
        - name: unique-ingress-host
          match:
            resources:
              kinds: [networking.k8s.io/v1/Ingress]
              operations: [CREATE, UPDATE]
          context:
            - name: hosts
              variable:
                jmesPath: map(&to_lower(@), request.object.spec.rules[?host].host || `[]`)
            - name: oldHosts
              variable:
                jmesPath: map(&to_lower(@), request.oldObject.spec.rules[?host].host || `[]`)
            # An entry is read only when it is needed, so an update that adds no host lists nothing.
            - name: taken
              apiCall:
                urlPath: /apis/networking.k8s.io/v1/ingresses
                jmesPath: >-
                  map(&to_lower(@), items[?metadata.namespace != '\{{ request.namespace }}'
                  {{#unless allowSameNamespace}}
                  || metadata.name != '\{{ request.object.metadata.name || '' }}'
                  {{/unless}}
                  ].spec.rules[].host)
          validate:
            failureAction: Enforce
            allowExistingViolations: false
            # The other Ingress is not named, since it may be in a namespace that the client cannot read.
            message: another Ingress has the host \{{ element }}, or one that overlaps it
            foreach:
              - list: hosts
                preconditions:
                  all:
                    - {key: '\{{ contains(oldHosts, element) }}', operator: Equals, value: false}
                deny:
                  conditions:
                    # The host itself is taken, or the wildcard that stands for it, or a host that it stands for.
                    - key: |-
                        \{{ contains(taken, element)
                          || contains(taken, regex_replace_all('^[^.]+', element, '*'))
                          || contains(map(&regex_replace_all('^[^.]+', @, '*'), taken), element) }}
                      operator: Equals
                      value: true
