//! Calls the API server as its administrator, without the cost of starting kubectl.

use reqwest::Method;
use reqwest::blocking::Client;
use serde_json::Value;
use stile_e2e::{ControlPlane, trusting_client};

/// Clones share their connections.
#[derive(Clone)]
pub(crate) struct Api {
    client: Client,
    url: String,
    token: String,
}

impl Api {
    pub(crate) fn new(control_plane: &ControlPlane) -> Self {
        let config: Value =
            serde_json::from_slice(&std::fs::read(control_plane.kubectl().kubeconfig()).unwrap()).unwrap();
        Self {
            client: trusting_client().unwrap(),
            url: format!("https://{}", control_plane.address()),
            token: config["users"][0]["user"]["token"].as_str().unwrap().to_owned(),
        }
    }

    /// The object in the reply, or why there is none.
    pub(crate) fn call(&self, method: Method, path: &str, body: Option<&Value>) -> Result<Value, String> {
        let mut request = self.client.request(method, format!("{}{path}", self.url)).bearer_auth(&self.token);
        if let Some(body) = body {
            request = request.json(body);
        }
        let answer = request.send().map_err(|error| error.to_string())?;
        let is_success = answer.status().is_success();
        let answer: Value = answer.json().map_err(|error| error.to_string())?;
        if is_success { Ok(answer) } else { Err(answer["message"].to_string()) }
    }
}
