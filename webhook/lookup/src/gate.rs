//! The one place that decides what a policy may read. It judges a look-up after every substitution.

use std::sync::Arc;

use serde_json::{Map, Value};
use stile_engine::model::{LabelTest, LookupError, ObjectQuery, Pick, Reuse, Tenancy};
use url::Url;

use crate::AllowedHost;
use crate::api_path::ApiPath;
use crate::hosts::http_url;

/// What the administrator has opened to policies.
#[derive(Clone, Debug, Default)]
pub struct Gate {
    /// Whether a tenant's policy may read the Secrets of its own namespace.
    pub allows_tenant_secrets: bool,
    /// The hosts that the platform's policies may call.
    pub cluster_hosts: Vec<AllowedHost>,
    /// The hosts that tenants' policies may call.
    pub tenant_hosts: Vec<AllowedHost>,
}

/// Why a URL may not be called. The message names the host alone, since the rest may hold a credential.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum UrlRefusal {
    /// The text is not a URL that Stile can call.
    #[error("that is not an http or https URL")]
    Malformed,
    /// The administrator has not listed the URL's host.
    #[error("the host is not allowed: run Stile with {flag} {host}")]
    Unlisted {
        /// The flag that would list the host.
        flag: &'static str,
        /// The host with its port.
        host: AllowedHost,
    },
}

/// Permission to look up an object.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Permit<'q> {
    /// The namespace to look in. `None` for a kind with no namespace, or for a search of every namespace.
    pub(crate) namespace: Option<&'q str>,
    /// Whether all but the object's name and labels is held back.
    is_abridged: bool,
}

impl Permit<'_> {
    /// As much of an object as the policy may see.
    pub(crate) fn show(&self, object: Arc<Value>) -> Arc<Value> {
        if !self.is_abridged {
            return object;
        }
        let only = |from: Option<&Value>, keys: [&str; 2]| -> Map<_, _> {
            keys.into_iter().filter_map(|key| Some((key.to_owned(), from?.get(key)?.clone()))).collect()
        };
        let mut shown = only(Some(&object), ["apiVersion", "kind"]);
        shown.insert("metadata".to_owned(), only(object.get("metadata"), ["labels", "name"]).into());
        Arc::new(shown.into())
    }
}

impl Gate {
    /// The URL to call, if its host is listed for this tenancy.
    pub fn permit_url(&self, tenancy: &Tenancy, url: &str) -> Result<Url, UrlRefusal> {
        let (host, url) =
            http_url(url).and_then(|url| Some((AllowedHost::of(&url)?, url))).ok_or(UrlRefusal::Malformed)?;
        let (listed, flag) = match tenancy {
            Tenancy::Cluster => (&self.cluster_hosts, "--allow-http-host"),
            Tenancy::Namespace(_) => (&self.tenant_hosts, "--allow-tenant-http-host"),
        };
        if listed.iter().any(|listed| listed.admits(&host)) {
            Ok(url)
        } else {
            Err(UrlRefusal::Unlisted { flag, host })
        }
    }

    /// Permission to make a look-up, or `None` if no object could answer the look-up.
    pub(crate) fn permit<'q>(
        &self,
        tenancy: &'q Tenancy,
        query: &'q ObjectQuery,
        is_namespaced: bool,
    ) -> Result<Option<Permit<'q>>, LookupError> {
        let mut namespace = query.namespace.as_deref().filter(|_| is_namespaced);
        let mut is_abridged = false;
        if let Tenancy::Namespace(own) = tenancy {
            self.confine(own, query, is_namespaced)?;
            // No right of a tenant covers a Node, nor an owner that has no namespace.
            is_abridged = !is_namespaced && !is_namespace(query, own) && !is_definition(query);
            namespace = is_namespaced.then_some(own);
        }
        let can_exist = match &query.pick {
            Pick::Name(name)
            | Pick::Source(name)
            | Pick::Related(name)
            | Pick::Owner { name, .. }
            | Pick::Parameters { name: Some(name), .. } => {
                is_one_segment(name) && namespace.is_some() == is_namespaced
            }
            Pick::All { name: Some(name), .. } if !is_one_segment(name) => false,
            Pick::Labels(tests)
            | Pick::All { labels: tests, .. }
            | Pick::Parameters { name: None, labels: tests, .. } => {
                tests.iter().map(LabelTest::check_syntax).all(|syntax| syntax.is_ok())
            }
        };
        Ok((can_exist && namespace.is_none_or(is_one_segment)).then_some(Permit { namespace, is_abridged }))
    }

    /// Checks a call whose reply may be kept. What is kept is shared, so only the platform's policies get it.
    pub(crate) fn permit_reuse(tenancy: &Tenancy, reuse: Reuse) -> Result<(), LookupError> {
        if reuse == Reuse::Never || *tenancy == Tenancy::Cluster {
            return Ok(());
        }
        Err(LookupError("a namespaced policy may not read a GlobalContextEntry".to_owned()))
    }

    /// Checks a call to the API server. A policy may only read, or ask whether somebody has a right.
    pub(crate) fn permit_path(
        &self,
        tenancy: &Tenancy,
        path: &ApiPath,
        is_post: bool,
    ) -> Result<(), LookupError> {
        let is_review = path.group == "authorization.k8s.io"
            && matches!(path.plural.as_str(), "subjectaccessreviews" | "localsubjectaccessreviews");
        if is_post && !is_review {
            return Err(LookupError(
                "the only POST that a policy may send to the cluster is an access review".to_owned(),
            ));
        }
        let Tenancy::Namespace(own) = tenancy else { return Ok(()) };
        let namespace = if path.is_core("namespaces") { path.name.as_ref() } else { path.namespace.as_ref() };
        let is_within_reach =
            namespace == Some(own) && path.namespace.as_ref().is_none_or(|named| named == own);
        self.check(own, path.is_core("secrets"), is_within_reach)
    }

    fn check(&self, own: &str, is_secret: bool, is_within_reach: bool) -> Result<(), LookupError> {
        let limit = if is_secret && !self.allows_tenant_secrets {
            "may not read Secrets unless Stile runs with --allow-tenant-secrets".to_owned()
        } else if !is_within_reach {
            format!("may read only its own namespace, {own}")
        } else {
            return Ok(());
        };
        Err(LookupError(format!("a namespaced policy {limit}")))
    }

    fn confine(&self, own: &str, query: &ObjectQuery, is_namespaced: bool) -> Result<(), LookupError> {
        let is_core = |kind: &str| query.api_version == "v1" && query.kind == kind;
        let is_within_reach = match &query.pick {
            _ if is_namespaced => query.namespace.as_ref().is_none_or(|named| named == own),
            Pick::Name(_) => is_namespace(query, own),
            Pick::Related(_) => is_core("Node") || is_namespace(query, own) || is_definition(query),
            // Whoever writes an object chooses its owner, so it takes knowing the uid to open one.
            Pick::Owner { uid, .. } => uid.is_some(),
            Pick::Source(_) | Pick::Labels(_) | Pick::All { .. } | Pick::Parameters { .. } => false,
        };
        let is_only_copied = matches!(query.pick, Pick::Source(_) | Pick::All { are_sources: true, .. });
        self.check(own, is_core("Secret") && !is_only_copied, is_within_reach)
    }
}

/// Whether a look-up is for the Namespace of this name.
fn is_namespace(query: &ObjectQuery, wanted: &str) -> bool {
    (query.api_version.as_str(), query.kind.as_str()) == ("v1", "Namespace")
        && matches!(&query.pick, Pick::Name(name) | Pick::Related(name) | Pick::Owner { name, .. } if name == wanted)
}

/// Whether a look-up is for the CRD of the object under review. Every user can read its schema in the OpenAPI document,
/// and no policy can pick an object in this way.
fn is_definition(query: &ObjectQuery) -> bool {
    matches!(&query.pick, Pick::Related(name) if *query == ObjectQuery::definition(name))
}

/// Kubernetes gives no object a name that could step to another URL.
fn is_one_segment(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.contains(['/', '%'])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn query(kind: &str, namespace: Option<&str>, pick: Pick) -> ObjectQuery {
        ObjectQuery {
            api_version: "v1".into(),
            kind: kind.into(),
            namespace: namespace.map(Into::into),
            pick,
        }
    }

    fn name(name: &str) -> Pick {
        Pick::Name(name.into())
    }

    fn judge(gate: &Gate, tenancy: &Tenancy, query: ObjectQuery) -> String {
        let is_namespaced = !matches!(
            query.kind.as_str(),
            "Namespace" | "Node" | "PersistentVolume" | "CustomResourceDefinition"
        );
        match gate.permit(tenancy, &query, is_namespaced) {
            Ok(Some(permit)) => format!("in {}", permit.namespace.unwrap_or("the cluster")),
            Ok(None) => "nothing".into(),
            Err(error) => error.0,
        }
    }

    #[test]
    fn a_tenant_reads_only_within_its_reach() {
        let (gate, shop) = (Gate::default(), Tenancy::Namespace("shop".into()));
        let owner =
            |name: &str, uid: Option<&str>| Pick::Owner { name: name.into(), uid: uid.map(Into::into) };
        let refused = "a namespaced policy may read only its own namespace, shop";
        for (query, want) in [
            (query("ConfigMap", Some("shop"), name("a")), "in shop"),
            (query("ConfigMap", None, Pick::Labels(vec![])), "in shop"),
            (query("ConfigMap", Some("bank"), name("a")), refused),
            (query("ConfigMap", Some("bank"), Pick::Labels(vec![])), refused),
            (query("Namespace", Some("shop"), name("shop")), "in the cluster"),
            (query("Namespace", Some("shop"), name("bank")), refused),
            (query("Namespace", None, Pick::Labels(vec![])), refused),
            (query("Node", None, name("n1")), refused),
            (query("Node", None, Pick::Related("n1".into())), "in the cluster"),
            (query("Node", None, owner("n1", None)), refused),
            (ObjectQuery::definition("widgets.example.com"), "in the cluster"),
            (ObjectQuery { pick: name("a.example.com"), ..ObjectQuery::definition("") }, refused),
            (query("PersistentVolume", Some("shop"), owner("v", Some("u"))), "in the cluster"),
            (query("PersistentVolume", Some("shop"), owner("v", None)), refused),
        ] {
            assert_eq!(judge(&gate, &shop, query.clone()), want, "{query:?}");
        }
    }

    #[test]
    fn a_path_is_held_to_the_same_reach() {
        let shop = Tenancy::Namespace("shop".into());
        let reviews = "/apis/authorization.k8s.io/v1";
        for (path, is_post, for_platform, for_tenant) in [
            ("/api/v1/namespaces/shop", false, true, true),
            ("/apis/apps/v1/namespaces/shop/deployments/a/scale", false, true, true),
            ("/api/v1/namespaces/shop/secrets", false, true, false),
            ("/api/v1/namespaces/bank/configmaps/shop", false, true, false),
            ("/api/v1/namespaces/bank/namespaces/shop", false, true, false),
            ("/apis/a.example/v1/namespaces/shop", false, true, false),
            ("/api/v1/pods?x=/namespaces/shop/pods", false, true, false),
            ("/api/v1/namespaces", false, true, false),
            ("/version", false, true, false),
            ("/api/v1/namespaces/shop/pods", true, false, false),
            (&format!("{reviews}/subjectaccessreviews"), true, true, false),
            (&format!("{reviews}/namespaces/shop/localsubjectaccessreviews"), true, true, true),
        ] {
            let permits = |tenancy| {
                Gate::default().permit_path(tenancy, &ApiPath::parse(path).unwrap(), is_post).is_ok()
            };
            assert_eq!((permits(&Tenancy::Cluster), permits(&shop)), (for_platform, for_tenant), "{path}");
        }
    }

    #[test]
    fn only_the_platform_gets_replies_that_were_kept() {
        let shop = Tenancy::Namespace("shop".into());
        assert!(Gate::permit_reuse(&Tenancy::Cluster, Reuse::Watched).is_ok());
        assert!(Gate::permit_reuse(&shop, Reuse::Never).is_ok());
        assert!(Gate::permit_reuse(&shop, Reuse::Watched).unwrap_err().0.contains("GlobalContextEntry"));
    }

    #[test]
    fn secrets_are_closed_to_tenants_until_opened() {
        let (shop, secret) = (Tenancy::Namespace("shop".into()), || query("Secret", Some("shop"), name("a")));
        assert!(judge(&Gate::default(), &shop, secret()).ends_with("--allow-tenant-secrets"));
        assert_eq!(judge(&Gate::default(), &Tenancy::Cluster, secret()), "in shop");
        let open = Gate { allows_tenant_secrets: true, ..Gate::default() };
        assert_eq!(judge(&open, &shop, secret()), "in shop");
        assert!(judge(&open, &shop, query("Secret", Some("bank"), name("a"))).contains("only its own"));
    }

    #[test]
    fn tenants_have_a_list_of_hosts_of_their_own() {
        let (platform, tenants) = ("platform.example".parse().unwrap(), "tenants.example".parse().unwrap());
        let gate = Gate { cluster_hosts: vec![platform], tenant_hosts: vec![tenants], ..Gate::default() };
        let judge = |tenancy: &Tenancy, url| {
            gate.permit_url(tenancy, url).map(drop).map_err(|refusal| refusal.to_string())
        };
        let shop = Tenancy::Namespace("shop".into());
        assert_eq!(judge(&Tenancy::Cluster, "https://platform.example/a"), Ok(()));
        assert_eq!(judge(&shop, "http://tenants.example/a"), Ok(()));
        assert_eq!(
            judge(&shop, "https://user:secret@platform.example/a?key=secret").unwrap_err(),
            "the host is not allowed: run Stile with --allow-tenant-http-host platform.example:443"
        );
        assert!(judge(&Tenancy::Cluster, "http://tenants.example/").is_err());
        assert!(judge(&Tenancy::Cluster, "ftp://platform.example/").is_err());
    }

    #[test]
    fn a_name_or_a_label_cannot_reshape_the_request() {
        let widening =
            LabelTest { key: "a".into(), one_of: Some(vec!["x),b notin (y".into()]), negated: false };
        for query in [
            query("ConfigMap", Some("shop"), name("../secrets/a")),
            query("ConfigMap", Some("shop"), name("..")),
            query("ConfigMap", Some("shop"), name("")),
            query("ConfigMap", Some("shop/secrets"), name("a")),
            query("ConfigMap", None, name("a")),
            query("ConfigMap", None, Pick::Labels(vec![widening])),
        ] {
            assert_eq!(judge(&Gate::default(), &Tenancy::Cluster, query.clone()), "nothing", "{query:?}");
        }
    }
}
