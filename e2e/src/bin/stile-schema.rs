//! Writes the table of Kubernetes' schema, for `make schema`.

use stile_e2e::{SCHEMA_TABLE_PATH, repository, schema_table};

fn main() -> anyhow::Result<()> {
    Ok(std::fs::write(repository().join(SCHEMA_TABLE_PATH), schema_table()?)?)
}
