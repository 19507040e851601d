//! What the oldest Kubernetes that Stile supports does not have. A test that leaves such a thing out says so.

use serde_json::Value;

use crate::world::World;

/// The kinds and the fields that the tests use, with the minor version that first has each by default.
const LATER: [(&str, u32); 10] = [
    ("IPAddress", 33),
    ("ServiceCIDR", 33),
    ("ResourceClaim", 34),
    ("ResourceClaimTemplate", 34),
    ("ResourceSlice", 34),
    ("VolumeAttributesClass", 34),
    ("pods/resize", 33),
    ("/spec/resources", 34),
    ("/spec/successPolicy", 31),
    ("/spec/volumeAttributesClassName", 34),
];

impl World {
    /// The 30 of 1.30.
    pub(crate) fn minor_version(&self) -> u32 {
        let version: Value = serde_json::from_str(&self.run("get --raw /version")).unwrap();
        version["gitVersion"].as_str().unwrap().split('.').nth(1).unwrap().parse().unwrap()
    }

    /// Whether the cluster has this kind, subresource or field.
    pub(crate) fn has(&self, feature: &str) -> bool {
        let lack = LATER.iter().find(|(name, since)| *name == feature && self.minor_version() < *since);
        lack.inspect(|(_, since)| println!("NOT TESTED: {feature}, which needs Kubernetes 1.{since}"))
            .is_none()
    }
}
