//! Measuring: a process from outside, and a set of samples.

use std::{fs, time::Duration};

use anyhow::{Context, Result};

/// Processor time of all its threads, in the kernel and out of it.
pub fn processor_time(process: u32) -> Result<Duration> {
    let mut total = Duration::ZERO;
    for thread in fs::read_dir(format!("/proc/{process}/task"))? {
        let text = fs::read_to_string(thread?.path().join("schedstat"))?;
        total += Duration::from_nanos(text.split(' ').next().context("no schedstat")?.parse()?);
    }
    Ok(total)
}

/// The same with its children, living or dead, to a hundredth of a second each.
pub fn processor_time_with_children(process: u32) -> Result<Duration> {
    const TICK: Duration = Duration::from_millis(10);
    let mut ticks = 0;
    // A process may exit between the listing and the read.
    for text in fs::read_dir("/proc")?
        .filter_map(|entry| fs::read_to_string(entry.ok()?.path().join("stat")).ok())
    {
        // Its name is in brackets, and may have spaces. The fields after it are numbered from 3 in proc(5).
        let (head, rest) = text.rsplit_once(") ").context("no stat")?;
        let fields: Vec<_> = rest.split(' ').collect();
        let field = |number: usize| fields[number - 3].parse::<u32>();
        if head.split(' ').next() == Some(&process.to_string()) || field(4)? == process {
            ticks += field(14)? + field(15)? + field(16)? + field(17)?;
        }
    }
    Ok(TICK * ticks)
}

/// Resident memory that no file backs, in bytes.
pub fn memory(process: u32) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status"))?;
    let line =
        status.lines().find_map(|line| line.strip_prefix("RssAnon:")).context("no RssAnon")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0)
}

/// In milliseconds.
pub fn percentile(samples: &mut [Duration], share: f64) -> f64 {
    samples.sort();
    let sample = samples.get((samples.len() as f64 * share) as usize).or(samples.last());
    sample.map_or(f64::NAN, |sample| sample.as_secs_f64() * 1e3)
}
