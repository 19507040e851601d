# For the soak. Each is for the Services whose label `lookup` is its own name. It looks up the Service's name, and
# writes the answer to the annotation `found`. Those whose names end in `open` fail open.
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterOverridePolicy
metadata: {name: kinitiras-closed, annotations: {stile.dev/http-timeout: TIMEOUT}}
spec:
  resourceSelectors: [{apiVersion: v1, kind: Service, labelSelector: {matchLabels: {lookup: kinitiras-closed}}}]
  overrideRules:
    - overriders:
        template: {type: annotations, path: found, valueRef: {from: http, path: body.value, http: {url: "http://HOST/{{metadata.name}}"}}}
---
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterOverridePolicy
metadata:
  name: cached-open
  annotations: {stile.dev/http-timeout: TIMEOUT, stile.dev/http-cache-ttl: 5s, stile.dev/failure-policy: Ignore}
spec:
  resourceSelectors: [{apiVersion: v1, kind: Service, labelSelector: {matchLabels: {lookup: cached-open}}}]
  overrideRules:
    - overriders:
        template: {type: annotations, path: found, valueRef: {from: http, path: body.value, http: {url: "http://HOST/{{metadata.name}}"}}}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: kyverno-closed, annotations: {stile.dev/http-timeout: TIMEOUT}}
spec:
  rules:
    - name: find
      match: {resources: {kinds: [Service], selector: {matchLabels: {lookup: kyverno-closed}}}}
      context: [{name: reply, apiCall: {service: {url: "http://HOST/{{ request.name }}"}}}]
      mutate: {patchStrategicMerge: {metadata: {annotations: {found: "{{ reply.value }}"}}}}
---
apiVersion: kyverno.io/v1
kind: Policy
metadata: {name: kyverno-open, namespace: shop, annotations: {stile.dev/http-timeout: TIMEOUT}}
spec:
  failurePolicy: Ignore
  rules:
    - name: half
      match: &open {resources: {kinds: [Service], selector: {matchLabels: {lookup: kyverno-open}}}}
      mutate: {patchStrategicMerge: {metadata: {annotations: {found: nothing yet}}}}
    - name: find
      match: *open
      context: [{name: reply, apiCall: {service: {url: "http://HOST/{{ request.name }}"}}}]
      mutate: {patchStrategicMerge: {metadata: {annotations: {found: "{{ reply.value }}"}}}}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: cluster-closed}
spec:
  rules:
    - name: find
      match: {resources: {kinds: [Service], selector: {matchLabels: {lookup: cluster-closed}}}}
      context: [{name: stored, configMap: {namespace: shop, name: "{{ request.name }}"}}]
      mutate: {patchStrategicMerge: {metadata: {annotations: {found: "{{ stored.data.settings }}"}}}}
