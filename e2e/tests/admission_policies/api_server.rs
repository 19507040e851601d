//! An API server that runs MutatingAdmissionPolicies. It is called without kubectl, which would take longer to start
//! than a case takes to run.

use reqwest::Method;
use reqwest::blocking::Client;
use serde_json::Value;
use stile_api::kinds::plural_of;
use stile_e2e::{ControlPlane, repository, trusting_client};

const FLAGS: [&str; 4] = [
    "--allow-privileged",
    "--feature-gates=MutatingAdmissionPolicy=true",
    "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
    // They add to a Pod before any policy sees it, which does not happen to a file.
    "--disable-admission-plugins=ServiceAccount,DefaultTolerationSeconds,Priority",
];

pub(crate) struct ApiServer {
    control_plane: ControlPlane,
    client: Client,
    token: String,
}

#[derive(Debug)]
pub(crate) struct Reply {
    pub(crate) body: Value,
    pub(crate) refusal: Option<String>,
    pub(crate) warnings: Vec<String>,
}

impl ApiServer {
    pub(crate) fn start() -> Self {
        let control_plane = ControlPlane::start_with(&repository(), &FLAGS).unwrap();
        let kubeconfig = std::fs::read(control_plane.kubectl().kubeconfig()).unwrap();
        let kubeconfig: Value = serde_json::from_slice(&kubeconfig).unwrap();
        let token = kubeconfig["users"][0]["user"]["token"].as_str().unwrap().to_owned();
        Self { control_plane, client: trusting_client().unwrap(), token }
    }

    pub(crate) fn create(&self, object: &Value) -> Result<(), String> {
        self.send(Method::POST, object, "?fieldValidation=Strict").refusal.map_or(Ok(()), Err)
    }

    pub(crate) fn dry_run(&self, operation: &str, object: &Value) -> Reply {
        let named = format!("/{}?dryRun=All", object["metadata"]["name"].as_str().unwrap());
        match operation {
            "CREATE" => self.send(Method::POST, object, "?dryRun=All"),
            "UPDATE" => self.send(Method::PUT, object, &named),
            _ => self.send(Method::DELETE, object, &named),
        }
    }

    fn send(&self, method: Method, object: &Value, rest: &str) -> Reply {
        let (version, kind) = (object["apiVersion"].as_str().unwrap(), object["kind"].as_str().unwrap());
        let root = if version == "v1" { "api" } else { "apis" };
        let namespace = object["metadata"]["namespace"].as_str().map(|name| format!("namespaces/{name}/"));
        let (address, namespace) = (self.control_plane.address(), namespace.unwrap_or_default());
        let url = format!("https://{address}/{root}/{version}/{namespace}{}{rest}", plural_of(kind));
        let body = if method == Method::DELETE { String::new() } else { object.to_string() };
        let request = self.client.request(method, url).bearer_auth(&self.token);
        let response = request.header("content-type", "application/json").body(body).send().unwrap();
        let warnings = response.headers().get_all("warning").iter().map(|header| {
            serde_json::from_str(header.to_str().unwrap().strip_prefix("299 - ").unwrap()).unwrap()
        });
        let (warnings, is_refused) = (warnings.collect(), !response.status().is_success());
        let body: Value = serde_json::from_str(&response.text().unwrap()).unwrap_or_default();
        let refusal = is_refused.then(|| body["message"].as_str().unwrap_or_default().to_owned());
        Reply { body, refusal, warnings }
    }
}
