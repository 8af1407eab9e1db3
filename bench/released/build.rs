//! Unpacks the release's `net` and `time` modules from git history.

use std::{env, fs, path::PathBuf, process::Command};

const RELEASE: &str = "04a23d3";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    let archive = folder.join("release.tar");
    let mut git = Command::new("git");
    git.args(["-C", "../..", "archive", "--output"]).arg(&archive);
    let packed = git.args([RELEASE, "src/net", "src/time.rs"]).status();
    assert!(
        packed.is_ok_and(|status| status.success()),
        "the benchmarks need git, and a clone with commit {RELEASE}"
    );
    let unpacked = Command::new("tar").arg("-xf").arg(&archive).current_dir(&folder).status();
    assert!(unpacked.is_ok_and(|status| status.success()), "the benchmarks need tar");
    // An included file's modules are looked for beside it.
    fs::write(folder.join("src/modules.rs"), "pub mod net;\npub mod time;\n")
        .expect("cargo's folder can be written");
}
