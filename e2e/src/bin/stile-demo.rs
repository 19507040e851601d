//! `make demo`, and with `--keep-running`, `make run`.

use anyhow::ensure;
use stile_e2e::{ControlPlane, Kubectl, Stile, tools_folder};
use tokio::signal::unix::{SignalKind, signal};

fn main() -> anyhow::Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let keeps_running = arguments == ["--keep-running"];
    ensure!(keeps_running || arguments.is_empty(), "usage: stile-demo [--keep-running]");
    // Caught from the start, so that an early Ctrl-C still cleans up.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let [interrupt, terminate, hangup] = {
        let _context = runtime.enter();
        [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()].map(signal)
    };
    let (mut interrupt, mut terminate, mut hangup) = (interrupt?, terminate?, hangup?);

    println!("Starting etcd, kube-apiserver, kube-controller-manager and Stile on loopback...");
    let control_plane = ControlPlane::start_for_people()?;
    let mut stile = Stile::in_cluster(&control_plane, &[])?;
    stile.wait_for("/readyz")?;

    let kubectl = control_plane.kubectl();
    show(kubectl, "apply -f examples/policies", true)?;
    show(kubectl, "wait --for condition=Ready -f examples/policies", true)?;
    println!("\n# The Deployment asks for docker.io/library/nginx:1.27, and is patched.");
    show(kubectl, "apply -f examples/resources/deployment.yaml", true)?;
    let columns = "IMAGE:.spec.template.spec.containers[0].image,HISTORY:.spec.revisionHistoryLimit";
    let stored = show(kubectl, &format!("get deployment web -o custom-columns={columns}"), true)?;
    ensure!(stored.contains("mirror.example.com/"), "the Deployment was not patched");
    println!("\n# The Service claims an external IP, and is refused.");
    let refusal = show(kubectl, "apply -f examples/resources/service.yaml", false)?;
    ensure!(refusal.contains("no-external-ips"), "the Service was refused, but not by its policy");

    if keeps_running {
        println!("\nIt is all still running, until Ctrl-C. In another shell:\n");
        println!("export KUBECONFIG={}", kubectl.kubeconfig().display());
        println!("export PATH={}:$PATH", tools_folder().display());
        println!("tail -f {}", stile.log_path().display());
        runtime.block_on(async {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
                _ = hangup.recv() => {}
            }
        });
    }
    drop((stile, control_plane));
    println!("\nStopped, and cleaned up.");
    Ok(())
}

/// Prints a command and its output, and fails unless it ends as it should.
fn show(kubectl: &Kubectl, arguments: &str, should_succeed: bool) -> anyhow::Result<String> {
    let output = kubectl.attempt(arguments, "")?;
    let text = output.stdout + &output.stderr;
    print!("\n$ kubectl {arguments}\n{text}");
    ensure!(output.succeeded == should_succeed, "that did not end as it should");
    Ok(text)
}
