//! The credentials of a policy for registries.

use stile_api::kyverno::RegistryCredentials;
use stile_engine::model::{Class, LookedUp, RegistryAccess, Source, is_dns_subdomain};
use stile_engine::step::Compiler;
use stile_lang::image::Image;

use crate::{DEFAULT_SYSTEM_NAMESPACE, Findings, Header, Settings};

/// Renders the credentials at `field`.
pub fn registry_access(
    credentials: Option<&RegistryCredentials>,
    field: &str,
    (header, settings): (&Header, &Settings),
    findings: &mut Findings,
) -> RegistryAccess {
    let Some(credentials) = credentials else { return RegistryAccess::default() };
    // Kyverno's `default` is the Docker config of its own container, which has none.
    for provider in credentials.providers.iter().filter(|it| *it != "default") {
        let message = format!("Stile cannot log in through `{provider}`; give it a pull secret in `secrets`");
        findings.error_of(Class::Unsupported, format!("{field}.providers"), message);
    }
    let home = header.home.as_deref().or(settings.system_namespace.as_deref());
    let mut pull_secrets = Vec::new();
    for (position, text) in credentials.secrets.iter().enumerate() {
        let (namespace, name) =
            text.split_once('/').unwrap_or((home.unwrap_or(DEFAULT_SYSTEM_NAMESPACE), text));
        if !is_dns_subdomain(namespace) || !is_dns_subdomain(name) {
            findings.error(format!("{field}.secrets[{position}]"), "must be NAME or NAMESPACE/NAME");
        }
        pull_secrets.push((namespace.to_owned(), name.to_owned()));
    }
    RegistryAccess { pull_secrets, allows_http: credentials.allow_insecure_registry == Some(true) }
}

/// Tells the compiler that the pull secrets are read, if there are any.
pub fn note_access(access: &RegistryAccess, compiler: &mut Compiler) {
    compiler.looked_up.extend((!access.pull_secrets.is_empty()).then(|| LookedUp::core("Secret")));
}

/// Tells the compiler which registry a wildcard for images leads to, if it spells one out.
pub fn note_registry(pattern: &Source, compiler: &mut Compiler) {
    let Some((registry, _)) = pattern.text.split_once('/') else { return };
    let example = format!("{registry}/any");
    if let Some(image) = Image::parse(&example).ok().filter(|image| image.registry == registry) {
        compiler
            .urls
            .push(Source::new(&pattern.field, format!("https://{}/", image.repository().api_host())));
    }
}
