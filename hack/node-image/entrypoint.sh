#!/bin/bash
# The node's first process. It stands in for systemd, which kubeadm can do without.
set -eu
trap 'exit 0' TERM

mount --make-rshared /
tr -d - </proc/sys/kernel/random/uuid >/etc/machine-id
echo 1 >/proc/sys/net/ipv4/ip_forward

# The kubelet writes these, and they belong to the whole machine. It gets copies, so the machine's stay as they are.
mkdir -p /run/sysctl
for setting in vm/{overcommit_memory,panic_on_oom} kernel/{panic,panic_on_oops} kernel/keys/root_max{keys,bytes}; do
    copy=/run/sysctl/${setting//\//.}
    cat "/proc/sys/$setting" >"$copy"
    mount --bind "$copy" "/proc/sys/$setting"
done

containerd >/var/log/containerd.log 2>&1 &
# kind waits for this line of systemd's.
echo 'Reached target Multi-User System.'
until ctr version >/dev/null 2>&1; do sleep 0.2; done
ctr --namespace k8s.io images import /kind/images.tar

while true; do
    if [[ -e /var/lib/kubelet/config.yaml && -e /var/lib/kubelet/kubeadm-flags.env ]]; then
        # shellcheck source=/dev/null
        source /var/lib/kubelet/kubeadm-flags.env
        read -ra flags <<<"$KUBELET_KUBEADM_ARGS"
        kubelet --config=/var/lib/kubelet/config.yaml --kubeconfig=/etc/kubernetes/kubelet.conf \
            --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf "${flags[@]}" \
            --cgroup-driver=cgroupfs --cgroup-root=/ >>/var/log/kubelet.log 2>&1 &
        wait $! || true
    fi
    sleep 1
done
