//! The record of who made an object: Kyverno's labels, and Stile's signature.
//!
//! Whoever can edit or copy an object can forge its labels, so they only find candidates. The signature is on the
//! object's name too, and shows that Stile wrote those labels there.

use serde_json::{Map, Value};
use stile_api::kinds::{OWNERSHIP_PREFIX, split_api_version};
use stile_controller::SigningKey;
use stile_engine::model::{Address, is_label_value, member};
use stile_engine::policy::{BackgroundRule, Policy};
use stile_interrupter::store::StatusKey;

use crate::kinds::{ObjectRef, metadata};

/// Every generated object has this label.
pub(crate) const POLICY_NAME: &str = "generate.kyverno.io/policy-name";
const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
/// An instance of a template may have the name of one of Kyverno's policies.
const OF_INSTANCE: &str = "stile.dev/generated-by-instance";
/// The annotation with the object's place in its chain, and the signature.
const SIGNATURE: &str = "stile.dev/generated";

/// A rule, as labels name it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Owner {
    /// The policy's namespace, which is empty if it has none.
    pub(crate) namespace: String,
    pub(crate) policy: String,
    rule: String,
    is_instance: bool,
}

impl Owner {
    pub(crate) fn of(policy: &Policy, rule: &BackgroundRule) -> Self {
        Self {
            namespace: policy.id.namespace.clone().unwrap_or_default(),
            policy: label_value(&policy.id.name),
            rule: label_value(rule.rule.name.as_deref().unwrap_or_default()),
            is_instance: policy.id.kind.is_instance(),
        }
    }

    /// Whether a policy of this name may have the rule.
    pub(crate) fn is_in(&self, id: &stile_engine::model::PolicyId) -> bool {
        self.namespace == id.namespace.as_deref().unwrap_or_default()
            && self.is_instance == id.kind.is_instance()
            && self.policy == label_value(&id.name)
    }

    /// Whether the rule is a tenant's and the other is the platform's, which no tenant may stand in the way of.
    pub(crate) fn yields_to(&self, other: &Self) -> bool {
        !self.namespace.is_empty() && other.namespace.is_empty()
    }
}

/// A name that no label can hold is replaced by its hash.
fn label_value(name: &str) -> String {
    if is_label_value(name) {
        return name.to_owned();
    }
    openssl::sha::sha256(name.as_bytes()).iter().take(20).map(|byte| format!("{byte:02x}")).collect()
}

/// A trigger or a source, as labels name it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Reference {
    pub(crate) group: String,
    pub(crate) version: String,
    pub(crate) kind: String,
    pub(crate) namespace: String,
    pub(crate) uid: String,
}

impl Reference {
    const KEYS: [&str; 5] = ["group", "version", "kind", "namespace", "uid"];

    pub(crate) fn to(object: &Value) -> Self {
        let Address { api_version, kind, namespace, .. } = Address::of(object);
        let (group, version) = split_api_version(api_version);
        Self::from([group, version, kind, namespace, metadata(object, "uid")])
    }

    pub(crate) fn api_version(&self) -> String {
        if self.group.is_empty() { self.version.clone() } else { format!("{}/{}", self.group, self.version) }
    }

    fn from(parts: [&str; 5]) -> Self {
        let [group, version, kind, namespace, uid] = parts.map(str::to_owned);
        Self { group, version, kind, namespace, uid }
    }

    fn read(object: &Value, role: &str) -> Self {
        Self::from(Self::KEYS.map(|key| label(object, &format!("{role}-{key}"))))
    }

    fn labels(&self, role: &str) -> impl Iterator<Item = (String, String)> {
        let values = [&self.group, &self.version, &self.kind, &self.namespace, &self.uid];
        Self::KEYS
            .into_iter()
            .zip(values)
            .map(move |(key, value)| (format!("{OWNERSHIP_PREFIX}{role}-{key}"), label_value(value)))
    }
}

/// What an object's labels say of where it came from.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Origin {
    pub(crate) owner: Owner,
    pub(crate) trigger: Reference,
    pub(crate) source: Option<Reference>,
}

impl Origin {
    pub(crate) fn of(object: &Value) -> Option<Self> {
        let owner = Owner {
            namespace: label(object, "policy-namespace").to_owned(),
            policy: Some(label(object, "policy-name")).filter(|name| !name.is_empty())?.to_owned(),
            rule: label(object, "rule-name").to_owned(),
            is_instance: !entry(object, "labels", OF_INSTANCE).is_null(),
        };
        let source = Some(Reference::read(object, "source")).filter(|it| *it != Reference::default());
        Some(Self { owner, trigger: Reference::read(object, "trigger"), source })
    }

    /// Whether both name one rule and one trigger.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.owner == other.owner && self.trigger.uid == other.trigger.uid
    }

    /// Puts the labels on a wanted object. What the `stored` one says of the same origin is kept, so that an object
    /// of Kyverno's is adopted as it stands.
    pub(crate) fn label(&self, object: &mut Value, stored: Option<&Value>) {
        disown(object);
        let Some(labels) = map_mut(object, "labels") else { return };
        labels.insert(MANAGED_BY.to_owned(), "kyverno".into());
        let source_uid = |origin: &Self| origin.source.as_ref().map(|source| source.uid.clone());
        let is_same = |own: Self| own.is_like(self) && source_uid(&own) == source_uid(self);
        if let Some(stored) = stored.filter(|stored| Self::of(stored).is_some_and(is_same)) {
            let own = member(member(stored, "metadata"), "labels").as_object().into_iter().flatten();
            labels.extend(
                own.filter(|(key, _)| is_of_ownership(key)).map(|(key, it)| (key.clone(), it.clone())),
            );
            if let signature @ Value::String(_) = entry(stored, "annotations", SIGNATURE) {
                map_mut(object, "annotations").map(|it| it.insert(SIGNATURE.to_owned(), signature.clone()));
            }
            return;
        }
        let Owner { namespace, policy, rule, is_instance } = &self.owner;
        let names = [("policy-name", policy), ("policy-namespace", namespace), ("rule-name", rule)];
        let names = names.map(|(key, name)| (format!("{OWNERSHIP_PREFIX}{key}"), name.clone()));
        let all = names.into_iter().chain(self.trigger.labels("trigger"));
        let all = all.chain(self.source.iter().flat_map(|source| source.labels("source")));
        let all = all.chain(is_instance.then(|| (OF_INSTANCE.to_owned(), "true".to_owned())));
        labels.extend(all.map(|(key, value)| (key, value.into())));
    }

    /// Signs an object that has these labels. `depth` is how many generated objects have led to it, itself included.
    pub(crate) fn sign(&self, object: &mut Value, name: &ObjectRef, depth: u8, key: &SigningKey) {
        if let Some((signature, annotations)) =
            self.signature(name, depth, key).zip(map_mut(object, "annotations"))
        {
            annotations.insert(SIGNATURE.to_owned(), signature.into());
        }
    }

    fn signature(&self, name: &ObjectRef, depth: u8, key: &SigningKey) -> Option<String> {
        let Owner { namespace, policy, rule, is_instance } = &self.owner;
        let (group, is_copy) = (&name.kind.resource.group, self.source.is_some());
        let text =
            format!("{group}\n{name}\n{namespace}\n{policy}\n{rule}\n{is_instance}\n{is_copy}\n{depth}");
        Some(format!("{depth}.{}", key.sign(&self.trigger.uid, &text)?))
    }
}

/// The object's place in its chain, if Stile has signed the labels that it has.
pub(crate) fn signed_depth(object: &Value, name: &ObjectRef, key: &SigningKey) -> Option<u8> {
    let stored = entry(object, "annotations", SIGNATURE).as_str()?;
    let depth = stored.split_once('.')?.0.parse().ok()?;
    let own = Origin::of(object)?.signature(name, depth, key)?;
    (own.len() == stored.len() && openssl::memcmp::eq(own.as_bytes(), stored.as_bytes())).then_some(depth)
}

/// Takes the record of its origin off an object.
pub(crate) fn disown(object: &mut Value) {
    for map in ["/metadata/labels", "/metadata/annotations"] {
        if let Some(entries) = object.pointer_mut(map).and_then(Value::as_object_mut) {
            entries.retain(|key, value| !(is_of_ownership(key) || key == MANAGED_BY && value == "kyverno"));
        }
    }
}

fn is_of_ownership(key: &str) -> bool {
    key.starts_with(OWNERSHIP_PREFIX) || [OF_INSTANCE, SIGNATURE].contains(&key)
}

fn label<'v>(object: &'v Value, key: &str) -> &'v str {
    entry(object, "labels", &format!("{OWNERSHIP_PREFIX}{key}")).as_str().unwrap_or_default()
}

fn entry<'v>(object: &'v Value, map: &str, key: &str) -> &'v Value {
    member(member(member(object, "metadata"), map), key)
}

fn map_mut<'v>(object: &'v mut Value, map: &str) -> Option<&'v mut Map<String, Value>> {
    let map = object.get_mut("metadata")?.as_object_mut()?.entry(map).or_insert(Value::Null);
    if map.is_null() {
        *map = Map::new().into();
    }
    map.as_object_mut()
}
