# A Pod that meets every standard.
apiVersion: v1
kind: Pod
metadata: {name: web, namespace: open}
spec:
  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  initContainers:
    - {name: setup, image: setup, securityContext: &sound {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}
  containers:
    - {name: app, image: app, securityContext: *sound}
    - {name: proxy, image: proxy, securityContext: *sound}
---
# Changes to it, on either side of each control. `container` changes one that is drawn at random.
changes:
  - {}
  - spec: {hostNetwork: true}
  - spec: {hostPID: true}
  - spec: {hostIPC: true}
  - spec: {hostUsers: false}
  - spec: {volumes: [{name: a, hostPath: {path: /var/log}}, {name: b, emptyDir: {}}]}
  - spec: {volumes: [{name: a, nfs: {server: files.example, path: /a}}]}
  - spec:
      volumes:
        - {name: a}
        - {name: b, configMap: {name: b}}
        - {name: c, secret: {secretName: c}}
        - {name: d, csi: {driver: d.example}}
        - {name: e, downwardAPI: {}}
        - {name: f, projected: {sources: []}}
        - {name: g, persistentVolumeClaim: {claimName: g}}
        - {name: h, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}
  - spec: {securityContext: {sysctls: [{name: kernel.msgmax, value: "1"}]}}
  - spec:
      securityContext:
        sysctls:
          - {name: kernel.shm_rmid_forced, value: "1"}
          - {name: net.ipv4.ip_local_port_range, value: "1"}
          - {name: net.ipv4.ip_unprivileged_port_start, value: "1"}
          - {name: net.ipv4.ping_group_range, value: "1"}
          - {name: net.ipv4.tcp_syncookies, value: "1"}
  - spec: {securityContext: {sysctls: [{name: net.ipv4.ip_local_reserved_ports, value: "1"}]}}
  - spec: {securityContext: {sysctls: [{name: net.ipv4.tcp_fin_timeout, value: "1"}]}}
  - spec: {securityContext: {sysctls: [{name: net.ipv4.tcp_keepalive_intvl, value: "1"}]}}
  - spec: {securityContext: {sysctls: [{name: net.ipv4.tcp_keepalive_probes, value: "1"}]}}
  - spec: {securityContext: {sysctls: [{name: net.ipv4.tcp_keepalive_time, value: "1"}]}}
  - spec: {securityContext: {sysctls: [{name: net.ipv4.tcp_rmem, value: "1"}]}}
  - spec: {securityContext: {sysctls: [{name: net.ipv4.tcp_wmem, value: "1"}]}}
  - spec: {securityContext: {sysctls: [{name: kernel/shm_rmid_forced, value: "1"}]}}
  - spec: {securityContext: {runAsNonRoot: false}}
  - spec: {securityContext: {runAsNonRoot: null}}
  - {spec: {securityContext: {runAsNonRoot: null}}, all: {securityContext: {runAsNonRoot: true}}}
  - {spec: {securityContext: {runAsNonRoot: false}}, all: {securityContext: {runAsNonRoot: true}}}
  - container: {securityContext: {runAsNonRoot: false}}
  - spec: {securityContext: {runAsUser: 0}}
  - container: {securityContext: {runAsUser: 0}}
  - container: {securityContext: {runAsUser: 1000}}
  - spec: {securityContext: {seccompProfile: {type: Unconfined}}}
  - spec: {securityContext: {seccompProfile: null}}
  - {spec: {securityContext: {seccompProfile: null}}, container: {securityContext: {seccompProfile: {type: RuntimeDefault}}}}
  - {spec: {securityContext: {seccompProfile: null}}, all: {securityContext: {seccompProfile: {type: Localhost, localhostProfile: a}}}}
  - container: {securityContext: {seccompProfile: {type: Unconfined}}}
  - spec: {securityContext: {appArmorProfile: {type: Unconfined}}}
  - container: {securityContext: {appArmorProfile: {type: Unconfined}}}
  - container: {securityContext: {appArmorProfile: {type: Localhost, localhostProfile: a}}}
  - metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/app: unconfined}}
  - metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/app: runtime/default}}
  - metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/proxy: localhost/a, note: unconfined}}
  - spec: {securityContext: {seLinuxOptions: {type: spc_t}}}
  - spec: {securityContext: {seLinuxOptions: {type: container_engine_t}}}
  - spec: {securityContext: {seLinuxOptions: {type: container_t, level: "s0:c1"}}}
  - container: {securityContext: {seLinuxOptions: {type: container_init_t}}}
  - container: {securityContext: {seLinuxOptions: {type: container_kvm_t}}}
  - container: {securityContext: {seLinuxOptions: {user: root}}}
  - container: {securityContext: {seLinuxOptions: {role: container_t}}}
  - container: {securityContext: {privileged: true, allowPrivilegeEscalation: null}}
  - container: {securityContext: {privileged: false, procMount: Default}}
  - container: {securityContext: {allowPrivilegeEscalation: true}}
  - container: {securityContext: null}
  - container: {securityContext: {capabilities: {drop: [NET_RAW, all]}}}
  - container: {securityContext: {capabilities: {add: [NET_BIND_SERVICE]}}}
  - container: {securityContext: {capabilities: {add: [NET_RAW]}}}
  - container: {securityContext: {capabilities: {add: [CAP_CHOWN]}}}
  - container:
      securityContext:
        capabilities:
          add: [AUDIT_WRITE, CHOWN, DAC_OVERRIDE, FOWNER, FSETID, KILL, MKNOD, SETFCAP, SETGID, SETPCAP, SETUID, SYS_CHROOT]
  - {spec: {hostUsers: false}, container: {securityContext: {procMount: Unmasked}}}
  - container: {ports: [{containerPort: 80}, {containerPort: 81, hostPort: 0}]}
  - container: {ports: [{containerPort: 80}, {containerPort: 81, hostPort: 8081}]}
  - {spec: {hostNetwork: true}, container: {ports: [{containerPort: 80}]}}
  - &sidecar {spec: {initContainers: [{name: setup, image: setup, restartPolicy: Always, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]}}
  - {<<: *sidecar, container: {livenessProbe: {httpGet: {port: 80}}}}
  - {<<: *sidecar, container: {livenessProbe: {httpGet: {host: web.example, port: 80}}}}
  - {<<: *sidecar, container: {readinessProbe: {tcpSocket: {host: web.example, port: 80}}}}
  - {<<: *sidecar, container: {startupProbe: {httpGet: {host: web.example, port: 80}}}}
  - {<<: *sidecar, container: {lifecycle: {postStart: {httpGet: {host: web.example, port: 80}}}}}
  - {<<: *sidecar, container: {lifecycle: {preStop: {tcpSocket: {host: web.example, port: 80}}}}}
  - {spec: {os: {name: windows}, securityContext: {seccompProfile: null}}, all: {securityContext: null}}
  - {spec: {hostNetwork: true, securityContext: {windowsOptions: {hostProcess: true}}}}
  - {spec: {hostNetwork: true}, all: {securityContext: {windowsOptions: {hostProcess: true}}}}
