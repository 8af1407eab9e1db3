//! The `net` and `time` modules of release 1.0, as `build.rs` unpacks them.

include!(concat!(env!("OUT_DIR"), "/src/modules.rs"));
