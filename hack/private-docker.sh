#!/usr/bin/env bash
# A Docker daemon of its own, for a Debian machine that runs none. It has a network namespace with no way
# out, so it changes none of the machine's interfaces or firewall rules, and can pull nothing.
#
#   hack/private-docker.sh start
#   hack/private-docker.sh run COMMAND...   in the daemon's network, with DOCKER_HOST set
#   hack/private-docker.sh stop             its images stay in $STILE_KIND_CACHE
#
# It needs root, and Debian's packages docker.io and iproute2.
set -euo pipefail
source "$(dirname "$0")/common.sh"

home=${STILE_KIND_CACHE:-/var/cache/stile-kind}/docker
cgroup=stile-docker
export DOCKER_HOST=unix://$home/docker.sock

# Before version 23 or so, a privileged container asks for every capability, and fails to start if the
# machine withholds one. Debian 13's daemon passes on only those that it holds, and runs on Debian 12.
unpack_daemon() {
    local apt=(-qq -o "Dir::Etc::SourceList=$home/apt/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$home/apt/lists" -o "Dir::Cache=$home/apt" -o APT::Sandbox::User=root)
    rm -rf "$home/apt"
    mkdir -p "$home/apt/lists/partial"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] ${DEBIAN_MIRROR:-http://deb.debian.org/debian} trixie main" \
        >"$home/apt/sources.list"
    apt-get "${apt[@]}" update
    (cd "$home/apt" && apt-get "${apt[@]}" download docker.io/trixie)
    dpkg-deb --extract "$home"/apt/docker.io_*.deb "$home/engine"
    rm -rf "$home/apt"
}

# A pid file can outlive its process, and the number be given to another.
daemon_pid() {
    local pid
    pid=$(cat "$home/docker.pid" 2>/dev/null) && grep -qsF "$home/docker.pid" "/proc/$pid/cmdline" && echo "$pid"
}

start() {
    need docker containerd runc iptables ip unshare nsenter
    if daemon_pid >/dev/null; then return; fi
    mkdir -p "$home"
    [[ -x $home/engine/usr/sbin/dockerd ]] || unpack_daemon
    rm -f "$home/docker.pid"
    setsid unshare --net --mount --propagation private "$0" daemon >"$home/dockerd.log" 2>&1 </dev/null &
    for _ in {1..120}; do
        if docker info >/dev/null 2>&1; then return; fi
        sleep 0.5
    done
    fail "the daemon did not start: $(tail "$home/dockerd.log")"
}

# Runs in the new namespaces. The tmpfs also hides the socket of any containerd that the machine runs.
daemon() {
    ip link set lo up
    echo '{}' >"$home/daemon.json"
    echo 'nameserver 127.0.0.1' >"$home/resolv.conf"
    mount --bind "$home/resolv.conf" /etc/resolv.conf
    mount -t tmpfs tmpfs /run
    PATH=$home/engine/usr/sbin:$home/engine/usr/bin:$PATH exec dockerd --host "$DOCKER_HOST" \
        --config-file "$home/daemon.json" --data-root "$home/data" --exec-root /run/docker \
        --pidfile "$home/docker.pid" --cgroup-parent "/$cgroup" --exec-opt native.cgroupdriver=cgroupfs
}

stop() {
    local pid folder
    if pid=$(daemon_pid); then
        docker ps --all --quiet | xargs --no-run-if-empty docker rm --force --volumes >/dev/null
        kill "$pid"
        timeout 60 tail --pid "$pid" --follow /dev/null || fail "the daemon, process $pid, did not stop"
    fi
    for folder in /sys/fs/cgroup/"$cgroup" /sys/fs/cgroup/*/"$cgroup"; do
        if [[ -d $folder ]]; then find "$folder" -depth -type d -delete; fi
    done
}

((EUID == 0)) || fail "a Docker daemon needs root"
case ${1:-} in
start | daemon | stop) "$1" ;;
run)
    pid=$(daemon_pid) || fail "the daemon is not running: $0 start"
    DOCKER_BUILDKIT=0 exec nsenter --target "$pid" --net "${@:2}"
    ;;
*) fail "usage: $0 start | run COMMAND... | stop" ;;
esac
