//! What Stile knows of Kubernetes' own kinds, held against a real API server.

use stile_e2e::{SCHEMA_TABLE_PATH, repository, schema_table};

use crate::world::*;

crate::tests![
    the_table_is_that_of_the_api_server: Only::Local("the table is made from the pinned control plane"),
];

fn the_table_is_that_of_the_api_server(_: &mut World) {
    let committed = std::fs::read_to_string(repository().join(SCHEMA_TABLE_PATH)).unwrap();
    assert!(schema_table().unwrap() == committed, "run `make schema`");
}
