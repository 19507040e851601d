//! The parsers of what registries serve. Each gets every input.

use serde_json::json;
use stile_images::{Challenge, Digest, Manifest, document, login_for, next_page};
use stile_lang::image::Repository;

const HEADERS: [&str; 5] = [
    r#"</v2/app/referrers/a?last=b>; rel="next""#,
    r#"Bearer realm="https://auth.example/token",service="a.example",scope="repository:app:pull,push""#,
    r#"bearer Realm=https://auth.example/token, error="invalid \"token\"""#,
    r#"Basic realm="registry", charset="UTF-8""#,
    "Negotiate",
];

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let digest = Digest::of(b"").to_string();
    let entry = |os| json!({"digest": digest, "platform": {"os": os, "architecture": "amd64"}});
    let documents = [
        json!({"schemaVersion": 2, "config": {"digest": digest, "size": 2}, "layers": [{"digest": digest}]}),
        json!({"config": {"digest": format!("sha512:{}", "0f".repeat(64))}}),
        json!({"manifests": [entry("unknown"), entry("windows"), entry("linux")]}),
        json!({"manifests": [{"digest": digest}]}),
        json!({"auths": {"https://a.example/v1/": {"auth": "dXNlcjpw"}}}),
        json!({"auths": {"A.example:443/team": {"username": "user", "password": "p"}, "b.example": {}}}),
        json!({"a.example/team/app": {"auth": "dXNlcjpw"}}),
    ];
    documents.iter().map(|it| it.to_string().into()).chain(HEADERS.map(Into::into)).collect()
}

pub(crate) fn run(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    std::hint::black_box((Challenge::parse(&text), next_page(&text)));
    let login = login_for(&text, &Repository::new("a.example", "team/app"));
    std::hint::black_box(login.ok());
    let Ok(manifest) = document(input, "it").and_then(|it| Manifest::read(&it)) else { return };
    for descriptor in manifest.main_entry().into_iter().chain(&manifest.config) {
        let is_plain = |character: char| character.is_ascii_alphanumeric() || character == ':';
        assert!(descriptor.digest.to_string().chars().all(is_plain), "a digest could reshape a URL");
    }
}
