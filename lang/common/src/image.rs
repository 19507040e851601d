//! References to container images. [`Image`] takes a valid one apart as Kyverno does.

/// Docker Hub, which is the registry of a reference that names none.
pub const DEFAULT_REGISTRY: &str = "docker.io";
/// The names that Docker Hub also goes by. It serves its API under the first.
const DOCKER_HUB_ALIASES: [&str; 2] = ["registry-1.docker.io", "index.docker.io"];
/// Where Docker Hub keeps the images whose names have one segment.
const DOCKER_HUB_LIBRARY: &str = "library/";
const MAX_PATH: usize = 255;
const MAX_TAG: usize = 128;

/// The parts of a reference. A part that it lacks is empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image<'a> {
    /// The registry's host and port, or `docker.io` if there is none.
    pub registry: &'a str,
    /// The repository. Docker Hub's `library/` is not added.
    pub path: &'a str,
    /// The last segment of the path.
    pub name: &'a str,
    /// The tag, which is `latest` if the reference has neither a tag nor a digest.
    pub tag: &'a str,
    /// The digest with its algorithm, such as `sha256:...`.
    pub digest: &'a str,
}

/// Where an image is pulled from, spelt in one way whichever way a reference spells it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Repository {
    /// The registry's host in lower case, with its port unless that is 443.
    pub registry: String,
    /// The path, with Docker Hub's `library/`.
    pub path: String,
}

impl Repository {
    /// The repository at a path of a registry.
    pub fn new(registry: &str, path: &str) -> Self {
        let with_port = registry.rsplit_once(':').and_then(|(host, port)| Some((host, port.parse().ok()?)));
        let registry = match with_port.unwrap_or((registry, 443_u16)) {
            (host, 443) => host.to_lowercase(),
            (host, port) => format!("{}:{port}", host.to_lowercase()),
        };
        if registry != DEFAULT_REGISTRY && !DOCKER_HUB_ALIASES.contains(&registry.as_str()) {
            return Self { registry, path: path.to_owned() };
        }
        let library = if path.contains('/') { "" } else { DOCKER_HUB_LIBRARY };
        Self { registry: DEFAULT_REGISTRY.to_owned(), path: format!("{library}{path}") }
    }

    /// Every way to write the repository in full.
    pub fn spellings(&self) -> Vec<String> {
        if self.registry != DEFAULT_REGISTRY {
            return vec![format!("{}/{}", self.registry, self.path)];
        }
        let short = self.path.strip_prefix(DOCKER_HUB_LIBRARY).filter(|name| !name.contains('/'));
        let mut spellings = Vec::new();
        for path in short.into_iter().chain([self.path.as_str()]) {
            spellings.extend(
                DOCKER_HUB_ALIASES.iter().chain(&[DEFAULT_REGISTRY]).map(|it| format!("{it}/{path}")),
            );
        }
        spellings
    }

    /// The host that serves the registry's API, with its port.
    pub fn api_host(&self) -> &str {
        if self.registry == DEFAULT_REGISTRY { DOCKER_HUB_ALIASES[0] } else { &self.registry }
    }

    /// The registry as Kyverno names it in an image's metadata.
    pub fn index_host(&self) -> &str {
        if self.registry == DEFAULT_REGISTRY { DOCKER_HUB_ALIASES[1] } else { &self.registry }
    }
}

/// The part of a reference that is not valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ImageError {
    /// The registry or the path is not valid.
    #[error(
        "an image is named by an optional host, then up to 255 lower-case letters, digits and separators"
    )]
    Name,
    /// The tag is not valid.
    #[error(
        "an image's tag is 1 to 128 letters, digits, `_`, `.` and `-`, and starts with neither `.` nor `-`"
    )]
    Tag,
    /// The digest is not valid.
    #[error(
        "an image's digest is sha256:, sha384: or sha512:, then the whole hash in lower-case hexadecimal"
    )]
    Digest,
}

/// The parts that a reference is written with, whether or not they are valid. The API server takes any text for an image.
#[derive(Clone, Copy, Debug)]
pub struct Written<'a> {
    /// The first segment, if it looks like a host.
    pub registry: Option<&'a str>,
    /// What follows the registry, up to the tag or the digest.
    pub path: &'a str,
    /// What follows the `:` of the last segment.
    pub tag: Option<&'a str>,
    /// What follows the `@` of the last segment.
    pub digest: Option<&'a str>,
}

impl<'a> Written<'a> {
    /// Takes any text apart as a reference.
    pub fn split(text: &'a str) -> Self {
        let cut = |text: &'a str, mark| match text.rsplit_once(mark) {
            Some((before, after)) if !after.contains('/') => (before, Some(after)),
            _ => (text, None),
        };
        let (text, digest) = cut(text, '@');
        let (repository, tag) = cut(text, ':');
        match repository.split_once('/').filter(|(first, _)| looks_like_host(first)) {
            Some((first, path)) => Self { registry: Some(first), path, tag, digest },
            None => Self { registry: None, path: repository, tag, digest },
        }
    }

    /// The tag that is pulled: `latest` if there is neither a tag nor a digest, and empty with only a digest.
    pub fn effective_tag(&self) -> &'a str {
        self.tag.unwrap_or(if self.digest.is_none() { "latest" } else { "" })
    }
}

impl<'a> Image<'a> {
    /// Parses a reference such as `nginx` or `example.com:5000/team/app:v1@sha256:...`.
    pub fn parse(text: &'a str) -> Result<Self, ImageError> {
        let written = Written::split(text);
        if !written.digest.is_none_or(is_digest) {
            return Err(ImageError::Digest);
        }
        if !written.tag.is_none_or(is_tag) {
            return Err(ImageError::Tag);
        }
        let (path, tag, digest) = (written.path, written.effective_tag(), written.digest.unwrap_or_default());
        let registry = match written.registry {
            // A name such as `my_team.dev` is no host, but is valid as the start of a path.
            Some(first) if is_registry(first) || is_path(&format!("{first}/{path}")) => first,
            Some(_) => return Err(ImageError::Name),
            None => DEFAULT_REGISTRY,
        };
        if !is_path(path) {
            return Err(ImageError::Name);
        }
        Ok(Self { registry, path, name: path.rsplit('/').next().unwrap_or(path), tag, digest })
    }

    /// Where the image is pulled from.
    pub fn repository(&self) -> Repository {
        Repository::new(self.registry, self.path)
    }

    /// The registry and path, with the digest if there is one and otherwise the tag.
    pub fn reference(&self) -> String {
        if self.digest.is_empty() { self.reference_with_tag() } else { self.ending_in('@', self.digest) }
    }

    /// The registry, path and tag. With only a digest, it ends in a bare `:`.
    pub fn reference_with_tag(&self) -> String {
        self.ending_in(':', self.tag)
    }

    fn ending_in(&self, mark: char, version: &str) -> String {
        format!("{}/{}{mark}{version}", self.registry, self.path)
    }
}

fn looks_like_host(segment: &str) -> bool {
    segment == "localhost" || segment.contains(['.', ':']) || segment.contains(char::is_uppercase)
}

fn is_run_of(text: &str, allowed: impl Fn(u8) -> bool) -> bool {
    !text.is_empty() && text.bytes().all(allowed)
}

fn is_registry(text: &str) -> bool {
    let with_port = text.rsplit_once(':').filter(|(_, port)| is_run_of(port, |byte| byte.is_ascii_digit()));
    let host = with_port.map_or(text, |(host, _)| host);
    match host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(address) => is_run_of(address, |byte| byte.is_ascii_hexdigit() || byte == b':'),
        None => host.split('.').all(|label| {
            is_run_of(label, |byte| byte.is_ascii_alphanumeric() || byte == b'-')
                && label.trim_matches('-') == label
        }),
    }
}

fn is_path(path: &str) -> bool {
    path.len() <= MAX_PATH && path.split('/').all(is_path_segment)
}

fn is_path_segment(segment: &str) -> bool {
    let is_plain = |character: char| character.is_ascii_lowercase() || character.is_ascii_digit();
    let is_separator = |gap: &str| matches!(gap, "." | "_" | "__") || gap.bytes().all(|byte| byte == b'-');
    segment.starts_with(is_plain) && segment.ends_with(is_plain) && segment.split(is_plain).all(is_separator)
}

fn is_tag(tag: &str) -> bool {
    tag.len() <= MAX_TAG
        && !tag.starts_with(['.', '-'])
        && is_run_of(tag, |byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
}

/// Whether a text is an algorithm, a colon and a whole hash.
pub fn is_digest(digest: &str) -> bool {
    digest.split_once(':').is_some_and(|(algorithm, hash)| {
        matches!((algorithm, hash.len()), ("sha256", 64) | ("sha384", 96) | ("sha512", 128))
            && is_run_of(hash, |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_segment_is_a_registry_only_if_it_looks_like_one() {
        for (text, want) in [
            ("redis", ["docker.io", "redis", "redis", "latest"]),
            ("shop/api:2", ["docker.io", "shop/api", "api", "2"]),
            ("localhost:5000", ["docker.io", "localhost", "localhost", "5000"]),
            ("localhost/api", ["localhost", "api", "api", "latest"]),
            ("Shop/api", ["Shop", "api", "api", "latest"]),
            ("[::1]:5000/a/b__c--d:_V.1", ["[::1]:5000", "a/b__c--d", "b__c--d", "_V.1"]),
            ("my_team.dev/api", ["my_team.dev", "api", "api", "latest"]),
        ] {
            let image = Image::parse(text).unwrap();
            assert_eq!([image.registry, image.path, image.name, image.tag], want, "{text}");
        }
    }

    #[test]
    fn a_digest_takes_the_place_of_the_tag() {
        let digest = format!("sha256:{}", "0f".repeat(32));
        let (both, bare) = (format!("api:2@{digest}"), format!("api@{digest}"));
        let (both, bare) = (Image::parse(&both).unwrap(), Image::parse(&bare).unwrap());
        assert_eq!((both.tag, both.digest, bare.tag), ("2", digest.as_str(), ""));
        assert_eq!(both.reference(), format!("docker.io/api@{digest}"));
        assert_eq!(both.reference_with_tag(), "docker.io/api:2");
        assert_eq!(bare.reference_with_tag(), "docker.io/api:");
    }

    #[test]
    fn every_spelling_of_a_repository_gives_the_same() {
        let of = |text| Image::parse(text).unwrap().repository();
        for text in
            ["docker.io/nginx:1", "library/nginx", "index.docker.io/nginx", "Registry-1.docker.io:443/nginx"]
        {
            assert_eq!(of(text), of("nginx"), "{text}");
        }
        assert_eq!((of("nginx").api_host(), &*of("nginx").path), ("registry-1.docker.io", "library/nginx"));
        assert_eq!(of("GHCR.io:0443/app"), Repository { registry: "ghcr.io".into(), path: "app".into() });
        assert_eq!(of("[::1]:5000/app").registry, "[::1]:5000");
    }

    #[test]
    fn an_error_names_the_bad_part() {
        for text in ["", "Api", "a//b", "a/", "a..b", "a___b", "-a.io/b", "a.io:x/b", &"a".repeat(256)] {
            assert_eq!(Image::parse(text), Err(ImageError::Name), "{text}");
        }
        assert_eq!(Image::parse(&format!("a_b.io/{}", "a".repeat(252))), Err(ImageError::Name));
        for text in ["a:", "a:-1", "a:é", &format!("a:{}", "1".repeat(129))] {
            assert_eq!(Image::parse(text), Err(ImageError::Tag), "{text}");
        }
        for text in ["a@", "a@sha256:0f", &format!("a@sha256:{}", "0F".repeat(32))] {
            assert_eq!(Image::parse(text), Err(ImageError::Digest), "{text}");
        }
    }
}
