//! The Docker config in a pull secret.

use base64::prelude::*;
use serde_json::Value;
use stile_engine::model::Hidden;
use stile_lang::image::Repository;

/// The `NAME:PASSWORD` that a Docker config has for a repository. Of the entries that are for its registry, and for a
/// path that it lies under, the longest counts.
pub fn login_for(config: &str, repository: &Repository) -> Result<Option<Hidden>, String> {
    let config = crate::document(config.as_bytes(), "its Docker config")?;
    // The older `.dockercfg` is the bare map.
    let entries = config.get("auths").unwrap_or(&config).as_object().into_iter().flatten();
    let fitting = entries.filter_map(|(key, entry)| Some((covered_bytes(key, repository)?, entry)));
    let Some((_, entry)) = fitting.max_by_key(|(bytes, _)| *bytes) else { return Ok(None) };
    let text = |key| entry.get(key).and_then(Value::as_str).filter(|text| !text.is_empty());
    let encoded = || String::from_utf8(BASE64_STANDARD.decode(text("auth")?).ok()?).ok();
    let spelt_out = || Some(format!("{}:{}", text("username")?, text("password")?));
    let login = encoded().or_else(spelt_out);
    let lack =
        || format!("its entry for {} has no `auth`, and no `username` and `password`", repository.registry);
    Ok(Some(Hidden(login.ok_or_else(lack)?)))
}

/// How much of the repository's path an entry's key names, if the entry is for the repository at all.
fn covered_bytes(key: &str, repository: &Repository) -> Option<usize> {
    let key = key.split_once("://").map_or(key, |(_, rest)| rest).trim_end_matches('/');
    let (registry, path) = key.split_once('/').unwrap_or((key, ""));
    // Docker writes the version of the API after the host.
    let path = if matches!(path, "v1" | "v2") { "" } else { path };
    let rest = repository.path.strip_prefix(path)?;
    let is_under = path.is_empty() || rest.is_empty() || rest.starts_with('/');
    (is_under && Repository::new(registry, path).registry == repository.registry).then_some(path.len())
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use stile_lang::image::Image;

    use super::*;

    #[test]
    fn a_login_is_only_for_its_own_registry_and_path() {
        let entry = |name| json!({"username": name, "password": "p"});
        let config = json!({"auths": {
            "https://index.docker.io/v1/": {"auth": BASE64_STANDARD.encode("hub:p")},
            "a.example": entry("host"),
            "a.example/team": entry("team"),
            "b.example/team": entry("other"),
        }});
        for (image, want) in [
            ("nginx", Some("hub:p")),
            ("a.example/app", Some("host:p")),
            ("a.example/team/app", Some("team:p")),
            ("a.example/teams/app", Some("host:p")),
            ("b.example/app", None),
            ("a.example:5000/app", None),
            ("a.example.c.example/app", None),
            ("c.example/a.example/app", None),
        ] {
            let login = login_for(&config.to_string(), &Image::parse(image).unwrap().repository()).unwrap();
            assert_eq!(login.map(|it| it.0).as_deref(), want, "{image}");
        }
    }
}
