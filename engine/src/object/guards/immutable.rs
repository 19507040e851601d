//! The fields of existing objects that the API server does not let change. Its OpenAPI document does not have
//! them, so an end-to-end test holds this list against a real one. A Pod's are in `pod_update`.

use serde_json::{Map, Value};

use super::update::{Correction, Update, at};
use super::{is_within, keys};
use crate::model::{Amount, LabelTest, items, member};

const SELECTOR: &str = "/spec/selector";
pub(crate) const TEMPLATE_LABELS: &str = "/spec/template/metadata/labels";

/// A field that cannot change once its object exists.
pub struct ImmutableField {
    /// The JSON pointer of the field.
    pub path: &'static str,
    /// The parts of the field that may change in an update, as pointers from the field. `""` is all of it.
    exceptions: Option<fn(Update<'_>) -> Vec<&'static str>>,
}

const fn always(path: &'static str) -> ImmutableField {
    ImmutableField { path, exceptions: None }
}

const fn but_for(path: &'static str, exceptions: fn(Update<'_>) -> Vec<&'static str>) -> ImmutableField {
    ImmutableField { path, exceptions: Some(exceptions) }
}

const OF_EVERY_KIND: &[ImmutableField] = &[
    always("/metadata/name"),
    but_for("/metadata/namespace", |update| whole_if(at(update.sent, "/metadata/namespace").is_null())),
    always("/metadata/uid"),
];

/// The API group, the kinds, and their fields.
const OF_KINDS: &[(&str, &[&str], &[ImmutableField])] = &[
    ("", &["ConfigMap", "Secret"], &[but_for("/data", unless_marked), but_for("/immutable", unless_marked)]),
    ("", &["ConfigMap"], &[but_for("/binaryData", unless_marked)]),
    ("", &["Secret"], &[but_for("/stringData", unless_marked), always("/type")]),
    (
        "",
        &["Node"],
        &[
            but_for("/spec/podCIDR", |update| whole_if(lacks(update.old, "/spec/podCIDR"))),
            but_for("/spec/podCIDRs", |update| whole_if(lacks(update.old, "/spec/podCIDR"))),
            but_for("/spec/providerID", |update| whole_if(lacks(update.old, "/spec/providerID"))),
        ],
    ),
    ("", &["PersistentVolume"], &[but_for("/spec", in_volume)]),
    ("", &["PersistentVolumeClaim"], &[but_for("/spec", in_claim), always(CLASS_ANNOTATION)]),
    ("", &["ResourceQuota"], &[always("/spec/scopes")]),
    (
        "",
        &["Service"],
        &[
            but_for("/spec/clusterIP", |update| whole_if(has_type(update, "ExternalName").contains(&true))),
            but_for("/spec/clusterIPs", |update| in_addresses(update, "/spec/clusterIPs/0")),
            but_for("/spec/ipFamilies", |update| {
                let is_headless = at(update.old, "/spec/clusterIP") == "None";
                if is_headless && lacks(update.made, SELECTOR) {
                    whole_if(true)
                } else {
                    in_addresses(update, "/spec/ipFamilies/0")
                }
            }),
            but_for("/spec/healthCheckNodePort", |update| {
                let is_local = |service| at(service, "/spec/externalTrafficPolicy") == "Local";
                whole_if(
                    has_type(update, "LoadBalancer").contains(&false)
                        || !is_local(update.old)
                        || !is_local(update.made),
                )
            }),
            but_for("/spec/loadBalancerClass", |update| {
                whole_if(has_type(update, "LoadBalancer").contains(&false))
            }),
        ],
    ),
    (
        "apiextensions.k8s.io",
        &["CustomResourceDefinition"],
        &[
            always("/spec/group"),
            always("/spec/names/kind"),
            always("/spec/names/plural"),
            always("/spec/scope"),
        ],
    ),
    ("apps", &["ControllerRevision"], &[always("/data")]),
    ("apps", &["DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"], &[always(SELECTOR)]),
    (
        "apps",
        &["StatefulSet"],
        &[
            always("/spec/podManagementPolicy"),
            always("/spec/serviceName"),
            always("/spec/volumeClaimTemplates"),
        ],
    ),
    (
        "batch",
        &["Job"],
        &[
            always("/spec/backoffLimitPerIndex"),
            always("/spec/completionMode"),
            but_for("/spec/completions", |Update { old, made, .. }| {
                let is_in_step = at(made, "/spec/completions") == at(made, "/spec/parallelism");
                whole_if(at(old, "/spec/completionMode") == "Indexed" && is_in_step)
            }),
            always("/spec/managedBy"),
            always("/spec/podFailurePolicy"),
            always(SELECTOR),
            always("/spec/successPolicy"),
            but_for("/spec/template", in_job_template),
        ],
    ),
    ("discovery.k8s.io", &["EndpointSlice"], &[always("/addressType")]),
    ("networking.k8s.io", &["IPAddress"], &[always("/spec/parentRef")]),
    ("networking.k8s.io", &["IngressClass"], &[always("/spec/controller")]),
    (
        "networking.k8s.io",
        &["ServiceCIDR"],
        &[but_for("/spec/cidrs", |update| {
            let Update { old, made, .. } = update.at("/spec/cidrs");
            whole_if(items(made).starts_with(items(old)))
        })],
    ),
    ("node.k8s.io", &["RuntimeClass"], &[always("/handler")]),
    ("rbac.authorization.k8s.io", &["ClusterRoleBinding", "RoleBinding"], &[always("/roleRef")]),
    ("resource.k8s.io", &["ResourceClaim", "ResourceClaimTemplate"], &[always("/spec")]),
    (
        "resource.k8s.io",
        &["ResourceSlice"],
        &[always("/spec/driver"), always("/spec/nodeName"), always("/spec/pool/name")],
    ),
    ("scheduling.k8s.io", &["PriorityClass"], &[always("/preemptionPolicy"), always("/value")]),
    (
        "storage.k8s.io",
        &["CSIDriver"],
        &[always("/spec/attachRequired"), always("/spec/volumeLifecycleModes")],
    ),
    ("storage.k8s.io", &["CSIStorageCapacity"], &[always("/nodeTopology"), always("/storageClassName")]),
    (
        "storage.k8s.io",
        &["StorageClass"],
        &[
            always("/parameters"),
            always("/provisioner"),
            always("/reclaimPolicy"),
            always("/volumeBindingMode"),
        ],
    ),
    ("storage.k8s.io", &["VolumeAttachment"], &[always("/spec")]),
    ("storage.k8s.io", &["VolumeAttributesClass"], &[always("/driverName"), always("/parameters")]),
];

const CLASS_ANNOTATION: &str = "/metadata/annotations/volume.beta.kubernetes.io~1storage-class";

/// The fields that an existing object of this kind keeps.
pub fn immutable_fields(group: &str, kind: &str) -> impl Iterator<Item = &'static ImmutableField> {
    let own = OF_KINDS.iter().filter(move |(own, kinds, _)| *own == group && kinds.contains(&kind));
    own.flat_map(|(_, _, fields)| *fields).chain(OF_EVERY_KIND)
}

/// What these fields must hold for the API server to accept the update.
pub(crate) fn refused_changes_to_fields(fields: &[&ImmutableField], update: Update<'_>) -> Vec<Correction> {
    let mut corrections = Vec::new();
    for field in fields {
        let exceptions = field.exceptions.map(|exceptions| exceptions(update)).unwrap_or_default();
        let value = allowed(update.at(field.path), &exceptions);
        corrections.push(Correction { path: field.path.to_owned(), value });
    }
    corrections
}

/// What the rules made of a field, without the changes that would have the API server refuse it.
fn allowed(update: Update<'_>, exceptions: &[&str]) -> Value {
    let Update { old, sent, made } = update;
    match (sent, made) {
        _ if sent == made || exceptions.contains(&"") => made.clone(),
        _ if sent == old && exceptions.is_empty() => sent.clone(),
        (Value::Object(_) | Value::Null, Value::Object(_)) | (Value::Object(_), Value::Null) => {
            let members = keys(made, sent).filter_map(|key| {
                let path = format!("/{key}");
                let inside = exceptions.iter().filter(|exception| is_within(exception, &path));
                let inside: Vec<_> = inside.filter_map(|exception| exception.strip_prefix(&path)).collect();
                let value = allowed(update.map(|map| member(map, key)), &inside);
                (!value.is_null() || made.get(key) == Some(&Value::Null)).then(|| (key.clone(), value))
            });
            let members: Map<_, _> = members.collect();
            // An empty map is not the same as none to the API server.
            let is_needed = !members.is_empty() || !old.is_null();
            if is_needed { members.into() } else { sent.as_object().map_or(Value::Null, |_| members.into()) }
        }
        (Value::Array(sent), Value::Array(made))
            if sent.len() == made.len() && made.len() == items(old).len() =>
        {
            let states = items(old).iter().zip(sent).zip(made);
            states.map(|((old, sent), made)| allowed(Update { old, sent, made }, &[])).collect()
        }
        _ if sent == old => sent.clone(),
        // The client's own value would be refused. The rules may be what puts the stored one back, as when the
        // original manifest is applied again. Defaults are filled in later, so that cannot be told here.
        _ => made.clone(),
    }
}

/// Whether an existing object of this kind keeps its selector, which the labels of its template must go on matching.
pub(crate) fn has_fixed_selector(group: &str, kind: &str) -> bool {
    immutable_fields(group, kind).any(|field| field.path == SELECTOR)
}

/// Puts back the labels of a pod template that its selector needs, if the rules have changed them.
pub(crate) fn labels_for_selector(update: Update<'_>) -> Vec<Correction> {
    let selector = serde_json::from_value(at(update.old, SELECTOR).clone()).unwrap_or_default();
    let (tests, template) = (LabelTest::from_selector_unchecked(&selector), update.at("/spec/template"));
    let broken =
        tests.into_iter().flatten().filter(|test| test.passes(template.sent) && !test.passes(template.made));
    let Update { sent, made, .. } = update.at(TEMPLATE_LABELS);
    let mut kept = made.as_object().cloned().unwrap_or_default();
    for LabelTest { key, .. } in broken {
        match sent.get(&key) {
            Some(value) => kept.insert(key, value.clone()),
            None => kept.shift_remove(&key),
        };
    }
    let is_needed = made.as_object().map_or(!kept.is_empty(), |made| *made != kept);
    Vec::from_iter(is_needed.then(|| Correction { path: TEMPLATE_LABELS.to_owned(), value: kept.into() }))
}

fn whole_if(may_change: bool) -> Vec<&'static str> {
    Vec::from_iter(may_change.then_some(""))
}

fn those_that_hold<const N: usize>(parts: [(&'static str, bool); N]) -> impl Iterator<Item = &'static str> {
    parts.into_iter().filter_map(|(part, holds)| holds.then_some(part))
}

fn lacks(object: &Value, path: &str) -> bool {
    let value = at(object, path);
    value.is_null() || value == ""
}

fn unless_marked(update: Update<'_>) -> Vec<&'static str> {
    whole_if(member(update.old, "immutable") != true)
}

/// Whether a Service has this type before and after.
fn has_type(update: Update<'_>, type_: &str) -> [bool; 2] {
    [update.old, update.made].map(|service| at(service, "/spec/type") == type_)
}

/// A Service may gain or lose a second IP family, but keeps its first.
fn in_addresses(update: Update<'_>, first: &str) -> Vec<&'static str> {
    let Update { old, made, .. } = update.at(first);
    whole_if(old == made || has_type(update, "ExternalName").contains(&true))
}

/// Where the Pods of a Job run may change until it first starts, while it is suspended.
fn in_job_template(Update { old, .. }: Update<'_>) -> Vec<&'static str> {
    if at(old, "/spec/suspend") != true || !lacks(old, "/status/startTime") {
        return Vec::new();
    }
    vec![
        "/metadata/annotations",
        "/metadata/labels",
        "/spec/affinity/nodeAffinity",
        "/spec/nodeSelector",
        "/spec/schedulingGates",
        "/spec/tolerations",
    ]
}

/// The parts of a PersistentVolumeClaim's spec that may change.
fn in_claim(Update { old, made, .. }: Update<'_>) -> Vec<&'static str> {
    const REQUEST: &str = "/spec/resources/requests/storage";
    let is_bound = at(old, "/status/phase") == "Bound";
    let [asked, before, capacity] = [(made, REQUEST), (old, REQUEST), (old, "/status/capacity/storage")]
        .map(|(of, path)| Amount::from_json(at(of, path)));
    // A request that the volume has yet to grow to may be lowered again.
    let is_large_enough = asked >= before || capacity.is_some() && asked > capacity;
    let annotated_class = at(old, CLASS_ANNOTATION);
    let may_get_class = at(old, "/spec/storageClassName").is_null()
        && (annotated_class.is_null() || annotated_class == at(made, "/spec/storageClassName"));
    those_that_hold([
        ("/resources/requests/storage", is_bound && is_large_enough),
        ("/storageClassName", may_get_class),
        ("/volumeAttributesClassName", is_bound),
        ("/volumeName", lacks(old, "/spec/volumeName")),
    ])
    .collect()
}

/// The parts of a PersistentVolume's spec that may change. The rest is its mode and its source, which has a member for
/// each type of storage.
fn in_volume(Update { old, .. }: Update<'_>) -> Vec<&'static str> {
    let once = those_that_hold([
        ("/nodeAffinity", lacks(old, "/spec/nodeAffinity")),
        (
            "/csi/controllerExpandSecretRef",
            !lacks(old, "/spec/csi") && lacks(old, "/spec/csi/controllerExpandSecretRef"),
        ),
    ]);
    let free = [
        "/accessModes",
        "/capacity",
        "/claimRef",
        "/mountOptions",
        "/persistentVolumeReclaimPolicy",
        "/storageClassName",
        "/volumeAttributesClassName",
    ];
    once.chain(free).collect()
}
