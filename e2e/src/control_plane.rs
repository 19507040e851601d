//! etcd, kube-apiserver and kube-controller-manager as plain processes. There are no nodes, so Pods stay pending.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::process::Command;

use openssl::rsa::Rsa;
use serde_json::json;
use tempfile::TempDir;

use crate::process::{Process, free_port, tool};
use crate::{Kubectl, Link, repository, wait_for};

/// The user that Stile runs as. [`STILE_BINDINGS`] give it the roles of the chart.
const STILE_USER: &str = "stile";

const NAMESPACES: &str = "
{apiVersion: v1, kind: Namespace, metadata: {name: stile-system}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: kubemod-system}}";

const STILE_BINDINGS: [&str; 6] = [
    "create clusterrolebinding stile-user --clusterrole stile --user stile",
    "create clusterrolebinding stile-user-lookups --clusterrole stile-lookups --user stile",
    "create clusterrolebinding stile-user-background --clusterrole stile-background --user stile",
    "create rolebinding stile-user --role stile --user stile --namespace stile-system",
    // With --webhook-url, Stile creates its configurations.
    "create clusterrole stile-url --verb create --resource mutatingwebhookconfigurations,validatingwebhookconfigurations",
    "create clusterrolebinding stile-url --clusterrole stile-url --user stile",
];

/// A control plane that ends, and leaves nothing behind, when it is dropped.
pub struct ControlPlane {
    // Fields drop in this order: clients before their servers, and the folder last.
    _controller_manager: Process,
    api_server: Process,
    api_server_command: Command,
    etcd: Process,
    etcd_command: Command,
    admin: Kubectl,
    port: u16,
    stile_token: String,
    folder: TempDir,
}

impl ControlPlane {
    /// Starts one with Stile's CRDs, namespaces and rights in place.
    pub fn start() -> anyhow::Result<Self> {
        Self::start_from(&repository())
    }

    /// Starts one with the CRDs and rights of another checkout.
    pub fn start_from(checkout: &Path) -> anyhow::Result<Self> {
        Self::start_with(checkout, &[])
    }

    /// Starts one whose API server has these further flags.
    pub fn start_with(checkout: &Path, api_server_flags: &[&str]) -> anyhow::Result<Self> {
        Self::launch(checkout, api_server_flags, "admin")
    }

    /// Starts one whose controllers act under their real name, which Stile trusts as it does in any cluster.
    pub fn start_for_people() -> anyhow::Result<Self> {
        Self::launch(&repository(), &[], "system:kube-controller-manager")
    }

    fn launch(checkout: &Path, api_server_flags: &[&str], controllers: &str) -> anyhow::Result<Self> {
        let folder = tempfile::Builder::new().prefix("stile-").tempdir()?;
        let path = |name: &str| folder.path().join(name);
        let flag = |flag: &str, name: &str| format!("--{flag}={}", path(name).display());
        let etcd_url = format!("http://127.0.0.1:{}", free_port()?);
        let peer_url = format!("http://127.0.0.1:{}", free_port()?);
        let port = free_port()?;

        let (admin_token, stile_token, controllers_token) =
            (random_token()?, random_token()?, random_token()?);
        std::fs::write(
            path("tokens.csv"),
            format!(
                "{admin_token},admin,1,system:masters\n{stile_token},{STILE_USER},2\n{controllers_token},{controllers},1,system:masters\n"
            ),
        )?;
        std::fs::write(path("service-accounts.key"), Rsa::generate(2048)?.private_key_to_pem()?)?;
        for (user, token) in
            [("admin", &admin_token), (STILE_USER, &stile_token), ("controllers", &controllers_token)]
        {
            std::fs::write(
                path(&format!("{user}.json")),
                kubeconfig(port, &path("certs/apiserver.crt"), token),
            )?;
        }

        let mut etcd_command = tool("etcd")?;
        etcd_command
            .arg(flag("data-dir", "etcd"))
            .arg("--unsafe-no-fsync")
            .env("ETCD_UNSUPPORTED_ARCH", "arm64");
        etcd_command.args([
            "--listen-client-urls",
            &etcd_url,
            "--advertise-client-urls",
            &etcd_url,
            "--listen-peer-urls",
            &peer_url,
        ]);
        let etcd = Process::start(&mut etcd_command, path("etcd.log"))?;

        let mut api_server_command = tool("kube-apiserver")?;
        api_server_command.args([
            format!("--etcd-servers={etcd_url}"),
            format!("--secure-port={port}"),
            flag("cert-dir", "certs"),
            flag("token-auth-file", "tokens.csv"),
            flag("service-account-key-file", "service-accounts.key"),
            flag("service-account-signing-key-file", "service-accounts.key"),
        ]);
        api_server_command.args([
            "--service-account-issuer=https://kubernetes.default.svc",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--authorization-mode=RBAC",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
        ]);
        api_server_command.args(api_server_flags);
        let mut api_server = Process::start(&mut api_server_command, path("kube-apiserver.log"))?;
        let admin = Kubectl::new(path("admin.json"));
        api_server.wait_until("the API server is ready", || admin.run("get --raw /readyz", "").is_ok())?;

        let mut controller_manager = tool("kube-controller-manager")?;
        controller_manager.arg(flag("kubeconfig", "controllers.json")).args([
            "--controllers=deployment,replicaset,serviceaccount,namespace,garbagecollector,clusterrole-aggregation",
            "--leader-elect=false",
            "--secure-port=0",
            "--kube-api-qps=200",
            "--kube-api-burst=400",
        ]);
        let mut controller_manager =
            Process::start(&mut controller_manager, path("kube-controller-manager.log"))?;

        // Arguments are split at spaces, which the path of the repository may have.
        let checkout = checkout.strip_prefix(repository()).unwrap_or(checkout);
        let (crds, manifest) = (checkout.join("crds"), checkout.join("config/stile.yaml"));
        admin.run(&format!("apply --server-side --filename {}", crds.display()), "")?;
        admin.run("apply --filename -", NAMESPACES)?;
        admin.run(
            &format!("apply --filename {} --selector app.kubernetes.io/component=rbac", manifest.display()),
            "",
        )?;
        STILE_BINDINGS.iter().try_for_each(|command| admin.run(command, "").map(drop))?;
        wait_for("the CRDs", || {
            Ok(admin
                .run(&format!("get --filename {}", crds.display()), "")
                .and(admin.run("get modrules,op,cop,cvp", ""))
                .ok())
        })?;
        controller_manager.wait_until("the role for look-ups is aggregated", || {
            admin.run("auth can-i get configmaps --as stile", "").is_ok()
        })?;
        controller_manager.wait_until("there is a service account", || {
            admin.run("get serviceaccount default", "").is_ok()
        })?;
        Ok(Self {
            _controller_manager: controller_manager,
            api_server,
            api_server_command,
            etcd,
            etcd_command,
            admin,
            port,
            stile_token,
            folder,
        })
    }

    /// Kills the API server, starts it again, and waits until it is ready.
    pub fn restart_api_server(&mut self) -> anyhow::Result<()> {
        self.api_server.kill();
        self.api_server =
            Process::start(&mut self.api_server_command, self.api_server.log_path().to_owned())?;
        self.api_server
            .wait_until("the API server is ready", || self.admin.run("get --raw /readyz", "").is_ok())
    }

    /// Copies etcd's data, for [`Self::restore_etcd`].
    pub fn back_up_etcd(&self) -> anyhow::Result<()> {
        self.etcd.signal("STOP")?;
        let copied = Command::new("cp").current_dir(&self.folder).args(["-Rp", "etcd", "backup"]).status();
        self.etcd.signal("CONT")?;
        anyhow::ensure!(copied?.success(), "cannot copy etcd's data");
        Ok(())
    }

    /// Starts etcd and the API server again on the backup, so that resourceVersions go backwards.
    pub fn restore_etcd(&mut self) -> anyhow::Result<()> {
        self.api_server.kill();
        self.etcd.kill();
        let data = self.folder.path().join("etcd");
        std::fs::remove_dir_all(&data)?;
        std::fs::rename(self.folder.path().join("backup"), data)?;
        self.etcd = Process::start(&mut self.etcd_command, self.etcd.log_path().to_owned())?;
        self.restart_api_server()
    }

    /// kubectl, as the administrator.
    pub fn kubectl(&self) -> &Kubectl {
        &self.admin
    }

    /// Where the API server listens.
    pub fn address(&self) -> SocketAddr {
        (Ipv4Addr::LOCALHOST, self.port).into()
    }

    /// A kubeconfig with Stile's rights, for a link that leads to [`Self::address`].
    pub fn kubeconfig_through(&self, link: &Link) -> anyhow::Result<PathBuf> {
        let (folder, port) = (self.folder.path(), link.address.port());
        let path = folder.join(format!("{STILE_USER}-{port}.json"));
        std::fs::write(&path, kubeconfig(port, &folder.join("certs/apiserver.crt"), &self.stile_token))?;
        Ok(path)
    }

    /// The kubeconfig that Stile runs with.
    pub(crate) fn stile_kubeconfig(&self) -> PathBuf {
        self.folder.path().join(format!("{STILE_USER}.json"))
    }
}

/// Other users of the machine can reach loopback too.
fn random_token() -> anyhow::Result<String> {
    let mut bytes = [0; 18];
    openssl::rand::rand_bytes(&mut bytes)?;
    Ok(openssl::base64::encode_block(&bytes))
}

fn kubeconfig(port: u16, certificate_authority: &Path, token: &str) -> String {
    let server = json!({"server": format!("https://127.0.0.1:{port}"), "certificate-authority": certificate_authority});
    let config = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "stile",
        "contexts": [{"name": "stile", "context": {"cluster": "stile", "user": "stile", "namespace": "default"}}],
        "clusters": [{"name": "stile", "cluster": server}],
        "users": [{"name": "stile", "user": {"token": token}}],
    });
    config.to_string()
}
