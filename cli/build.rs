//! Has a release build for Linux linked in the order of `link-order.ld`. Linux maps a program 64 KiB at a time, so
//! functions that are scattered keep several times their size resident.

use std::env;

fn main() {
    let variable = |name: &str| env::var(name).unwrap_or_default();
    // The script is for LLD and GNU ld. Mold and gold cannot read it.
    let names_a_linker = variable("CARGO_ENCODED_RUSTFLAGS").contains("-fuse-ld");
    if variable("PROFILE") == "release" && variable("CARGO_CFG_TARGET_OS") == "linux" && !names_a_linker {
        println!("cargo::rustc-link-arg-bins=-T{}/link-order.ld", variable("CARGO_MANIFEST_DIR"));
    }
    println!("cargo::rerun-if-changed=link-order.ld");
}
