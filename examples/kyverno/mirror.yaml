# Pulls Docker Hub images through a mirror, in Pods and in the templates of their controllers.
# It merges every container, since a merge moves those that it touches ahead of the others.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: mirror
spec:
  rules:
    - name: docker-hub
      match:
        any:
          - resources: {kinds: [Pod]}
      mutate:
        foreach:
          - list: request.object.spec.containers
            context:
              - name: reference
                variable:
                  jmesPath: images.containers."{{ element.name }}".reference
            patchStrategicMerge:
              spec:
                containers:
                  - name: "{{ element.name }}"
                    image: "{{ regex_replace_all('^docker[.]io/', reference, 'mirror.example.com/') }}"
