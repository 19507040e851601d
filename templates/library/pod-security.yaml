apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata:
  name: pod-security
spec:
  description: |
    Refuses Pods that violate a Pod Security Standard, apart from what you exclude.
    It checks Pods and the templates of their controllers, with init and ephemeral containers.
    Its controls are those of Kubernetes' own Pod Security admission, which can only exempt a whole Pod.
  parameters:
    type: object
    required: [level]
    properties:
      level:
        description: The standard. `baseline` prevents the known ways to gain privileges, and `restricted` also requires hardening.
        type: string
        enum: [baseline, restricted]
        example: restricted
      version:
        description: The Kubernetes version whose standard applies, from v1.19 on. `latest` can become stricter when you upgrade Stile.
        type: string
        pattern: '^(latest|v1\.[0-9]+)$'
        default: latest
      exclude:
        description: The violations that are allowed.
        type: array
        default: []
        items:
          type: object
          required: [controlName]
          properties:
            controlName:
              description: The control, as a denial names it.
              type: string
              enum: [HostProcess, Host Namespaces, Privileged Containers, Capabilities, HostPath Volumes, Host Ports,
                Host Probes / Lifecycle Hooks, AppArmor, SELinux, /proc Mount Type, Seccomp, Sysctls, Volume Types,
                Privilege Escalation, Running as Non-root, Running as Non-root user]
            images:
              description: The images of the containers that it is for, where `*` stands for any text. With none, it is for the Pod's own fields.
              type: array
              items: {type: string}
            restrictedField:
              description: The only field that it is for, as a denial spells it. It needs `values`.
              type: string
            values:
              description: The values that `restrictedField` may have, where `*` stands for any text.
              type: array
              items: {type: string}
  template: |
    apiVersion: kyverno.io/v1
    kind: ClusterPolicy
    metadata:
      annotations:
        pod-policies.kyverno.io/autogen-controllers: none
    spec:
      rules:
        - name: pod-security
          match:
            resources:
              kinds: [/v1/Pod, /v1/ReplicationController, apps/v1/DaemonSet, apps/v1/Deployment, apps/v1/ReplicaSet,
                apps/v1/StatefulSet, batch/v1/CronJob, batch/v1/Job]
              operations: [CREATE, UPDATE]
          validate:
            failureAction: Enforce
            podSecurity:
              level: {{level}}
              version: {{version}}
              exclude: {{exclude}}
