# What the cases find in the cluster.
{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {tier: gold}, annotations: {owner: ada}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: settings}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: low, namespace: shop, labels: {role: limit}}, data: {max: "2", key: low}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: high, namespace: shop, labels: {role: limit}}, data: {max: "9", key: high}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: low, namespace: settings}, data: {max: "1", key: shared}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: {type: integer}
                ratio: {type: number}
                port: {x-kubernetes-int-or-string: true}
                slots:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [row, side]
                  items:
                    type: object
                    required: [row]
                    properties: {row: {type: integer}, side: {type: string, default: left}, load: {type: integer}}
                tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}
                marks: {type: array, x-kubernetes-list-type: set, items: {type: integer}}
                steps: {type: array, items: {type: string}}
                owner: {type: object, x-kubernetes-map-type: atomic, properties: {name: {type: string}}}
                zones: {type: object, additionalProperties: {type: object, properties: {weight: {type: integer}}}}
                free: {type: object, x-kubernetes-preserve-unknown-fields: true}
                inner: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
