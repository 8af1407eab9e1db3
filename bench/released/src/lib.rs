//! The `net` and `time` modules of release 1.0, as `build.rs` unpacks them.
#![expect(clippy::disallowed_methods, reason = "`net::io` holds that release's sockets and clocks")]

include!(concat!(env!("OUT_DIR"), "/src/modules.rs"));
