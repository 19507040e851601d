name: a denial names the standard, and the control, field and container of each violation
rules: [{validate: {message: Ask the platform team., podSecurity: {level: baseline, version: v1.30}}}]
resource: {spec: {hostPID: true, containers: [{name: app, image: app, securityContext: {capabilities: {add: [KILL, NET_RAW, BPF]}}}]}}
denied: >-
  r0: Ask the platform team. Validation rule 'r0' failed. It violates PodSecurity "baseline:v1.30": (Host Namespaces) spec.hostPID
  must not be true; (Capabilities) spec.containers[*].securityContext.capabilities.add of app must not have NET_RAW, BPF
---
name: a plain Pod meets the baseline
rules: [{validate: {podSecurity: {level: baseline}}}]
patch: []
---
name: with no level the standard is restricted
rules: [{validate: {podSecurity: {version: latest}}}]
denied: "(Running as Non-root) spec.containers[*].securityContext.runAsNonRoot of app, or the Pod's, must be true"
---
name: privileged allows everything
rules: [{validate: {podSecurity: {level: privileged}}}]
resource: {spec: {hostPID: true}}
codes: [difference]
patch: []
---
name: an empty podSecurity is not set
rules: [{validate: {podSecurity: {}, pattern: {metadata: {name: web}}}}]
patch: []
---
name: a message lists only the first violations
rules: [{validate: {podSecurity: {level: restricted}}}]
resource: {spec: {containers: [{name: a}, {name: b}, {name: c}, {name: d}, {name: e}, {name: f}]}}
denied: "; and 4 more"
---
name: a CronJob is judged by the annotations of its Pods
rules: [{validate: {podSecurity: {level: baseline}}}]
resource:
  apiVersion: batch/v1
  kind: CronJob
  spec: {containers: null, jobTemplate: {spec: {template: {metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/a: unconfined}}}}}}
denied: "autogen-cronjob-r0' failed. It violates PodSecurity \"baseline:latest\": (AppArmor) metadata.annotations[container.apparmor"
---
name: a rule may name a controller itself
rules: [{match: {resources: {kinds: [Deployment]}}, validate: {podSecurity: {level: baseline}}}]
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {hostIPC: true}}}}
denied: spec.hostIPC must not be true
---
name: a custom controller is judged through the annotation
policies:
  - kind: ClusterPolicy
    metadata: {annotations: {pod-policies.kyverno.io/autogen-controllers: Rollout}}
    spec: {rules: [{name: r, match: {resources: {kinds: [Pod]}}, validate: {failureAction: Enforce, podSecurity: {level: baseline}}}]}
resource: {apiVersion: example.com/v1, kind: Rollout, spec: {containers: null, template: {spec: {hostIPC: true}}}}
denied: spec.hostIPC must not be true
---
name: a kind that has no Pod is an error
rules: [{match: {resources: {kinds: [ConfigMap]}}, validate: {podSecurity: {level: baseline}}}]
resource: {kind: ConfigMap, spec: null}
denied: podSecurity is for Pods and their controllers, and not for a ConfigMap
---
name: a faulty Pod can be deleted
rules: [{validate: {podSecurity: {level: restricted}}}]
flags: --operation DELETE
patch: []
---
name: an exclusion with images covers only those containers
rules: [{validate: {podSecurity: {level: baseline, exclude: [{controlName: Privileged Containers, images: ["app:*"]}]}}}]
resource:
  spec:
    containers:
      - {name: app, image: "app:1", securityContext: {privileged: true}}
      - {name: proxy, image: "proxy:2", securityContext: {privileged: true}}
denied: '": (Privileged Containers) spec.containers[*].securityContext.privileged of proxy must not be true'
---
name: an exclusion with images does not cover the Pod's field
rules: [{validate: {podSecurity: {level: baseline, exclude: [{controlName: Seccomp, images: ["*"]}]}}}]
resource: {spec: {securityContext: {seccompProfile: {type: Unconfined}}}}
denied: spec.securityContext.seccompProfile.type must not be Unconfined
---
name: an exclusion without images does not cover what a container sets
rules: [{validate: {podSecurity: {level: restricted, version: v1.21, exclude: [{controlName: Running as Non-root}]}}}]
resource: {spec: {containers: [{name: app, image: app, securityContext: {runAsNonRoot: false}}]}}
denied: runAsNonRoot of app must not be false
---
name: it covers what every container leaves to the Pod
rules:
  - validate:
      podSecurity:
        level: restricted
        version: v1.21
        exclude: [{controlName: Running as Non-root}, {controlName: Seccomp}, {controlName: Privilege Escalation, images: ["*"]}]
patch: []
---
name: one excluded container does not hide another that has no profile
rules: [{validate: {podSecurity: {level: restricted, exclude: [{controlName: Seccomp, images: [app]}]}}}]
resource: {spec: {containers: [{name: app, image: app, securityContext: {seccompProfile: {type: Unconfined}}}, {name: proxy, image: proxy}]}}
denied: seccompProfile.type of proxy, or the Pod's, must be RuntimeDefault or Localhost
---
name: every value must fit the exclusion
rules:
  - validate:
      podSecurity:
        level: baseline
        exclude: [{controlName: Capabilities, images: ["*"], restrictedField: "spec.containers[*].securityContext.capabilities.add", values: [NET_*]}]
resource:
  spec:
    containers:
      - {name: a, image: a, securityContext: {capabilities: {add: [NET_RAW, NET_ADMIN, KILL]}}}
      - {name: b, image: b, securityContext: {capabilities: {add: [NET_RAW, BPF]}}}
    initContainers: [{name: c, image: c, securityContext: {capabilities: {add: [NET_RAW]}}}]
denied: >-
  ": (Capabilities) spec.initContainers[*].securityContext.capabilities.add of c must not have NET_RAW;
  (Capabilities) spec.containers[*].securityContext.capabilities.add of b must not have NET_RAW, BPF
---
name: an excluded hostPath does not cover another volume
rules: [{validate: {podSecurity: {level: baseline, exclude: [{controlName: HostPath Volumes, restrictedField: "spec.volumes[*].hostPath", values: [/var/log/*]}]}}}]
resource: {spec: {volumes: [{name: a, hostPath: {path: /etc}}, {name: b, hostPath: {path: /var/log/pods}}]}}
denied: "\": (HostPath Volumes) spec.volumes[*].hostPath must not be /etc\n"
---
name: a number in the key of an annotation may be spelt as a star
rules:
  - validate:
      podSecurity:
        level: baseline
        exclude:
          - {controlName: AppArmor, restrictedField: "metadata.annotations[container.apparmor.security.beta.kubernetes.io/a*]", values: [unconfined]}
          - {controlName: AppArmor, restrictedField: "metadata.annotations[container.apparmor.security.beta.kubernetes.io/b2]", values: [unconfined]}
resource: {metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/a10: unconfined, container.apparmor.security.beta.kubernetes.io/b2: unconfined}}}
patch: []
---
name: an update may keep a violation, and mend a part of one
rules: [{validate: {podSecurity: {level: baseline}}}]
old: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {containers: [{name: a, image: "a:1", securityContext: {capabilities: {add: [BPF, NET_RAW]}}}]}}}}
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {containers: [{name: a, image: "a:2", securityContext: {capabilities: {add: [NET_RAW]}}}]}}}}
patch: []
---
name: an update may not add one
rules: [{validate: {podSecurity: {level: baseline}}}]
old: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {hostPID: true}}}}
resource: {apiVersion: apps/v1, kind: Deployment, spec: {containers: null, template: {spec: {hostPID: true, hostIPC: true}}}}
denied: "\": (Host Namespaces) spec.hostIPC must not be true\n"
---
name: a faulty Pod can be labelled
rules: [{validate: {podSecurity: {level: baseline}}}]
old: {spec: {hostPID: true}}
resource: {metadata: {labels: {a: b}}, spec: {hostPID: true}}
patch: []
---
name: a faulty Pod cannot be given another image
rules: [{validate: {podSecurity: {level: baseline}}}]
old: {spec: {hostPID: true}}
resource: {spec: {hostPID: true, containers: [{name: app, image: "shell:1"}, {name: proxy, image: "proxy:2"}]}}
denied: spec.hostPID must not be true
---
name: an exception adds exclusions to a podSecurity rule, and has any other rule skipped
policies: [{kind: PolicyException, spec: {exceptions: [{policyName: p1, ruleNames: ['*']}], match: {any: [{resources: {kinds: [Pod]}}]}, podSecurity: [{controlName: Host Namespaces}]}}]
flags: --exception-namespace default
rules: [{validate: {podSecurity: {level: baseline}}}, {validate: {pattern: {metadata: {name: db}}}}, {mutate: {patchStrategicMerge: {metadata: {labels: {a: b}}}}}]
resource: {spec: {hostPID: true}}
patch: []
---
name: it does not have the podSecurity rule skipped
policies: [{kind: PolicyException, spec: {exceptions: [{policyName: p1, ruleNames: [r0]}], match: {any: [{resources: {kinds: [Pod]}}]}, podSecurity: [{controlName: Host Namespaces}]}}]
flags: --exception-namespace default
rules: [{validate: {podSecurity: {level: baseline}}}]
resource: {spec: {hostPID: true, volumes: [{name: a, hostPath: {path: /}}]}}
denied: '": (HostPath Volumes)'
---
name: its exclusions are only for what it matches
policies: [{kind: PolicyException, spec: {exceptions: [{policyName: p1, ruleNames: [r0]}], match: {any: [{resources: {names: [db]}}]}, podSecurity: [{controlName: Host Namespaces}]}}]
flags: --exception-namespace default
rules: [{validate: {podSecurity: {level: baseline}}}]
resource: {spec: {hostPID: true}}
denied: spec.hostPID must not be true
---
name: a control of containers needs images, in an exception too
policies: [{kind: PolicyException, spec: {exceptions: [{policyName: p1, ruleNames: [r0]}], match: {any: [{resources: {kinds: [Pod]}}]}, podSecurity: [{controlName: Capabilities}]}}]
flags: --exception-namespace default
invalid: 'spec.podSecurity[0].images: is required, since Capabilities is about containers'
---
name: a control of the Pod takes no images
rules: [{validate: {podSecurity: {level: baseline, exclude: [{controlName: Sysctls, images: [a]}]}}}]
invalid: 'podSecurity.exclude[0].images: is not allowed, since Sysctls is about the whole Pod'
---
name: the baseline has no control of restricted
rules: [{validate: {podSecurity: {level: baseline, exclude: [{controlName: Volume Types}]}}}]
invalid: 'exclude[0].controlName: Volume Types is a control of restricted'
---
name: a field needs values
rules: [{validate: {podSecurity: {level: baseline, exclude: [{controlName: Host Namespaces, restrictedField: spec.hostPID}]}}}]
invalid: 'exclude[0].values: is required with restrictedField'
---
name: values need a field
rules: [{validate: {podSecurity: {level: baseline, exclude: [{controlName: Host Namespaces, values: ["true"]}]}}}]
invalid: 'exclude[0].restrictedField: is required with values'
---
name: an unknown version is refused
rules: [{validate: {podSecurity: {level: baseline, version: v1.99}}}]
invalid: 'podSecurity.version: must be latest, or from v1.19 to v1.34'
---
name: podSecurity stands alone
rules: [{validate: {podSecurity: {level: baseline}, deny: {}}}]
invalid: cannot have podSecurity beside
---
name: an exclusion has no variables
rules: [{validate: {podSecurity: {level: baseline, exclude: [{controlName: Host Ports, images: ["{{ request.name }}"]}]}}}]
warns: 'exclude[0].images: variables are not filled in here'
patch: []
