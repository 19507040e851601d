//! The one place where a client is made.

/// A client for the API server that `config` names.
pub fn client(config: kube::Config) -> kube::Result<kube::Client> {
    kube::Client::try_from(config)
}
