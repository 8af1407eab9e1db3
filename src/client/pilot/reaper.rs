//! Sees that a child, and whatever it starts, never outlives its use.
#![cfg_attr(unix, expect(unsafe_code, reason = "std has no process groups or parent-death signal"))]

use std::io;

use tokio::process::{Child, Command};

/// Kills the child's process group when dropped.
pub(super) struct Reaper {
    #[cfg(unix)]
    group: Option<i32>,
}

pub(super) fn spawn(command: &mut Command) -> io::Result<(Child, Reaper)> {
    #[cfg(unix)]
    command.process_group(0);
    #[cfg(target_os = "linux")]
    // SAFETY: the closure makes one system call, which is safe between fork and exec. It covers the
    // one way out that runs no destructor: this process being killed.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            Ok(())
        });
    }
    let child = command.kill_on_drop(true).spawn()?;
    let reaper = Reaper {
        #[cfg(unix)]
        group: child.id().and_then(|id| id.try_into().ok()),
    };
    Ok((child, reaper))
}

#[cfg(unix)]
impl Drop for Reaper {
    fn drop(&mut self) {
        if let Some(group) = self.group {
            // SAFETY: it takes no pointers, and the group is the one made for the child above.
            unsafe { libc::killpg(group, libc::SIGKILL) };
        }
    }
}
