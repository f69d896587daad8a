//! Links the executables at a fixed address, as `make static` does.
//!
//! A run starts many processes, and relocating an executable takes a third of each start.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let setting = |name| env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    // A static build has its own flags for this, which the linker would not take together with ours.
    let is_dynamic = !setting("FEATURE").contains("crt-static");
    if setting("OS") == "linux" && setting("ENV") == "gnu" && is_dynamic {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
