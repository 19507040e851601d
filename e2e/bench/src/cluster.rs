//! A real control plane, with a client that costs less than a run of kubectl for each object.

use std::sync::{Arc, PoisonError};
use std::time::Duration;

use anyhow::{Result, ensure};
use reqwest::blocking::{Client, RequestBuilder};
use reqwest::{Certificate, Method};
use serde_json::{Value, json};
use stile_api::kinds::plural_of;
use stile_bench::json::{documents, list_at, put, text_at};
use stile_bench::load::{Endpoint, Prefix, on_threads};
use stile_bench::policies::tenant_namespaces;
use stile_e2e::{ControlPlane, Stile, wait_for};

use crate::contenders::{certificates_flag, endpoint_of, sum_of_series};
use crate::plan::Plan;

/// How many clients create objects at once.
const WRITERS: usize = 8;
/// Well within the time for which Stile goes on serving a path that it has replaced.
const PATH_POLL_INTERVAL: Duration = Duration::from_secs(2);
pub(crate) const UNMATCHED: &str = include_str!("../extras/unmatched.yaml");

pub(crate) struct Cluster {
    api: Api,
    control_plane: ControlPlane,
}

#[derive(Clone)]
struct Api {
    client: Client,
    url: String,
    token: String,
}

impl Cluster {
    /// Starts a cluster with the workload's namespace, in which Pods can be created.
    pub(crate) fn start() -> Result<Self> {
        let control_plane = ControlPlane::start()?;
        let kubectl = control_plane.kubectl();
        kubectl.run("create namespace shop", "")?;
        wait_for("the service account", || {
            Ok(kubectl.run("get serviceaccount default --namespace shop", "").ok())
        })?;
        let config: Value = serde_json::from_slice(&std::fs::read(kubectl.kubeconfig())?)?;
        let authorities = std::fs::read(text_at(&config, "/clusters/0/cluster/certificate-authority"))?;
        let client = Client::builder().no_proxy().timeout(Duration::from_secs(60));
        let api = Api {
            client: client.tls_certs_only(Certificate::from_pem_bundle(&authorities)?).build()?,
            url: text_at(&config, "/clusters/0/cluster/server").to_owned(),
            token: text_at(&config, "/users/0/user/token").to_owned(),
        };
        Ok(Self { api, control_plane })
    }

    /// A Stile that is ready. The API server may not be calling it yet.
    pub(crate) fn start_stile(&self, plan: &Plan) -> Result<Stile> {
        self.start_stile_with(plan, &[])
    }

    pub(crate) fn start_stile_with(&self, plan: &Plan, flags: &[&str]) -> Result<Stile> {
        let mut stile =
            Stile::in_cluster(&self.control_plane, &[flags, &[&certificates_flag(plan)]].concat())?;
        stile.wait_for("/readyz")?;
        Ok(stile)
    }

    /// Where the API server calls this Stile. It follows the secret path for as long as it is in use.
    pub(crate) fn endpoint_of(&self, plan: &Plan, stile: &Stile) -> Result<Endpoint> {
        let (api, url) = (self.api.clone(), stile.url.clone());
        let prefix = Prefix::new(wait_for("the webhooks", || api.secret_path(&url))?.into());
        let followed = Arc::downgrade(&prefix);
        std::thread::spawn(move || {
            while let Some(prefix) = followed.upgrade() {
                // If this keeps failing, the requests do, and tell of it.
                if let Ok(Some(latest)) = api.secret_path(&url) {
                    *prefix.write().unwrap_or_else(PoisonError::into_inner) = latest;
                }
                std::thread::sleep(PATH_POLL_INTERVAL);
            }
        });
        Ok(endpoint_of(plan, stile)?.under(prefix))
    }

    /// Stops it, and waits until the API server no longer calls it.
    pub(crate) fn remove_stile(&self, plan: &Plan, mut stile: Stile) -> Result<()> {
        stile.stop()?;
        let kinds = "mutatingwebhookconfigurations,validatingwebhookconfigurations";
        self.control_plane.kubectl().run(&format!("delete {kinds} stile"), "")?;
        for mut probe in
            documents(UNMATCHED)?.into_iter().take(1).chain([submittable(&plan.reference.pod, "probe")?])
        {
            put(&mut probe, "/metadata/name", "probe")?;
            wait_for("the webhooks to go", || Ok(self.try_out(&probe).ok()))?;
        }
        Ok(())
    }

    /// The body of the reply.
    pub(crate) fn create(&self, object: &Value) -> Result<String> {
        self.api.create(object, "")
    }

    /// The object as it would be stored.
    pub(crate) fn try_out(&self, object: &Value) -> Result<Value> {
        Ok(serde_json::from_str(&self.api.create(object, "?dryRun=All")?)?)
    }

    /// Creates the objects as fast as the API server takes them.
    pub(crate) fn create_all(&self, objects: &[Value]) -> Result<()> {
        let (api, shares) = (&self.api, objects.chunks(objects.len().div_ceil(WRITERS).max(1)));
        on_threads(shares, |share| share.iter().try_for_each(|object| api.create(object, "").map(drop)))
            .map(drop)
    }

    /// Creates those that `stored` policies have not needed before.
    pub(crate) fn create_namespaces(&self, policies: &[Value], stored: &[Value]) -> Result<()> {
        let new = &tenant_namespaces(policies) - &tenant_namespaces(stored);
        self.create_all(&new.into_iter().map(namespace).collect::<Vec<_>>())
    }

    /// The items at a path, which may have a query.
    pub(crate) fn list(&self, path: &str) -> Result<Vec<Value>> {
        let mut list = serde_json::from_str(&send(self.api.request(Method::GET, path))?)?;
        Ok(std::mem::take(list_at(&mut list, "/items")?))
    }

    pub(crate) fn replace(&self, object: &Value) -> Result<()> {
        send(self.api.request(Method::PUT, &path_of(object)).json(object)).map(drop)
    }

    /// Gives the stored object this one's `spec`.
    pub(crate) fn replace_spec(&self, object: &Value) -> Result<()> {
        let request = self.api.request(Method::PATCH, &path_of(object));
        let patch = json!([{"op": "replace", "path": "/spec", "value": object.get("spec")}]);
        send(request.header("content-type", "application/json-patch+json").body(patch.to_string())).map(drop)
    }

    /// Waits until each of these policies has a status. Until then Stile's writes compete with what is measured.
    pub(crate) fn wait_for_statuses(&self, policies: &[Value]) -> Result<()> {
        policies.iter().try_for_each(|policy| {
            wait_for("the status of a policy", || {
                let stored: Value =
                    serde_json::from_str(&send(self.api.request(Method::GET, &path_of(policy)))?)?;
                Ok(stored.pointer("/status/conditions/0").map(drop))
            })
        })
    }

    pub(crate) fn delete_all(&self, objects: &[Value]) -> Result<()> {
        objects
            .iter()
            .try_for_each(|object| send(self.api.request(Method::DELETE, &path_of(object))).map(drop))
    }

    /// How many writes with the wanted labels the API server has counted, failed ones too.
    pub(crate) fn writes(&self, is_wanted: impl Fn(&str) -> bool) -> Result<f64> {
        let metrics = send(self.api.request(Method::GET, "/metrics"))?;
        Ok(sum_of_series(&metrics, |series| {
            series.starts_with("apiserver_request_total{")
                && ["POST", "PUT", "PATCH", "APPLY"]
                    .iter()
                    .any(|verb| series.contains(&format!("verb=\"{verb}\"")))
                && is_wanted(series)
        }))
    }
}

impl Api {
    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.url)).bearer_auth(&self.token)
    }

    /// Gives the path that the API server calls, once the Stile at this URL has registered.
    fn secret_path(&self, url: &str) -> Result<Option<String>> {
        let path = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/stile";
        let configuration: Value = serde_json::from_str(&send(self.request(Method::GET, path))?)?;
        let called = text_at(&configuration, "/webhooks/0/clientConfig/url").strip_prefix(url);
        Ok(called.and_then(|path| path.split('/').nth(1)).map(|secret| format!("/{secret}")))
    }

    fn create(&self, object: &Value, query: &str) -> Result<String> {
        send(self.request(Method::POST, &format!("{}{query}", collection_of(object))).json(object))
    }
}

fn send(request: RequestBuilder) -> Result<String> {
    let response = request.send()?;
    let (status, body) = (response.status(), response.text()?);
    ensure!(status.is_success(), "the API server answered {status}: {body}");
    Ok(body)
}

fn collection_of(object: &Value) -> String {
    let api_version = text_at(object, "/apiVersion");
    let root = if api_version.contains('/') { "apis" } else { "api" };
    let plural = plural_of(text_at(object, "/kind"));
    match text_at(object, "/metadata/namespace") {
        "" => format!("/{root}/{api_version}/{plural}"),
        namespace => format!("/{root}/{api_version}/namespaces/{namespace}/{plural}"),
    }
}

fn path_of(object: &Value) -> String {
    format!("{}/{}", collection_of(object), text_at(object, "/metadata/name"))
}

/// The Pod of a review as a client would send it. It asks for no token, whose volume would make it another Pod.
pub(crate) fn submittable(pod: &Value, name: &str) -> Result<Value> {
    let mut pod = pod.clone();
    put(&mut pod, "/metadata/name", name)?;
    put(&mut pod, "/metadata/managedFields", Value::Null)?;
    put(&mut pod, "/spec/automountServiceAccountToken", false)?;
    Ok(pod)
}

pub(crate) fn namespace(name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
}

pub(crate) fn config_map(number: usize) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": format!("settings-{number}"), "namespace": "shop"},
        "data": {"settings": format!("{number:01024}")},
    })
}
