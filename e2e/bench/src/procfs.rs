//! What Linux says of a process and of the machine.

use anyhow::{Context, Result};

/// `USER_HZ`, the unit of the times in `/proc/PID/stat`.
const TICKS_PER_SECOND: f64 = 100.0;
/// Where `utime` and `cutime` are among the fields after the name. `stime` and `cstime` follow them.
const OWN_TIMES: usize = 11;
const CHILDRENS_TIMES: usize = 13;

/// User and system time. Unlike the finer counts of `schedstat`, it includes threads that have ended.
pub(crate) fn cpu_seconds(pid: u32) -> Result<f64> {
    times(pid, OWN_TIMES)
}

/// User and system time of the children that this process has waited for.
pub(crate) fn childrens_cpu_seconds() -> Result<f64> {
    times(std::process::id(), CHILDRENS_TIMES)
}

fn times(pid: u32, position: usize) -> Result<f64> {
    let stat = read(&format!("/proc/{pid}/stat"))?;
    let (_, fields) = stat.rsplit_once(')').context("/proc/PID/stat has no name in it")?;
    let ticks = fields.split_whitespace().skip(position).take(2).map(str::parse::<f64>);
    Ok(ticks.sum::<Result<f64, _>>()? / TICKS_PER_SECOND)
}

/// The most that has ever been resident.
pub(crate) fn peak_bytes(pid: u32) -> Result<f64> {
    bytes(&format!("/proc/{pid}/status"), "VmHWM")
}

/// What is resident now, without the pages of files, which come and go with the page cache.
pub(crate) fn anonymous_bytes(pid: u32) -> Result<f64> {
    bytes(&format!("/proc/{pid}/status"), "RssAnon")
}

pub(crate) fn descriptors(pid: u32) -> Result<usize> {
    Ok(std::fs::read_dir(format!("/proc/{pid}/fd")).context("cannot list the open files")?.count())
}

pub(crate) fn hardware() -> Result<String> {
    let cores = std::thread::available_parallelism()?;
    let model = field("/proc/cpuinfo", "model name").unwrap_or_else(|_| std::env::consts::ARCH.to_owned());
    let gibibytes = bytes("/proc/meminfo", "MemTotal")? / f64::from(1 << 30);
    let release = read("/proc/sys/kernel/osrelease")?;
    let kernel = release.trim().split('-').next().unwrap_or_default();
    Ok(format!("{cores} cores of {model}, {gibibytes:.0} GiB, Linux {kernel}"))
}

fn bytes(path: &str, name: &str) -> Result<f64> {
    Ok(field(path, name)?.trim_end_matches(" kB").parse::<f64>()? * 1024.0)
}

fn field(path: &str, name: &str) -> Result<String> {
    let text = read(path)?;
    let value = text.lines().find_map(|line| line.strip_prefix(name)?.trim_start().strip_prefix(':'));
    Ok(value.with_context(|| format!("{path} has no {name}"))?.trim().to_owned())
}

fn read(path: &str) -> Result<String> {
    std::fs::read_to_string(path)
        .with_context(|| format!("cannot read {path}, which the benchmark needs Linux for"))
}
