//! How many connections there may be, and how long each may stall.

use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

/// Each may hold some 300 KiB that no pool counts. Further ones wait in the system's queue.
pub(crate) const MAX_CONNECTIONS: usize = 768;
/// While there are more, each ends with its reply, so that idle ones can never take all the room.
const MAX_KEPT_CONNECTIONS: usize = 512;
pub(crate) const MAX_PROBE_CONNECTIONS: usize = 128;

pub(crate) const HANDSHAKE_TIME: Duration = Duration::from_secs(3);
pub(crate) const HEADER_TIME: Duration = Duration::from_secs(5);
/// The API server keeps idle connections for 90 s. If Stile closed one first, a call could race the close.
pub(crate) const IDLE_TIME: Duration = Duration::from_secs(120);

/// Counts connections. Clones share the count.
#[derive(Clone, Default)]
pub(crate) struct Census(Arc<AtomicUsize>);

/// One connection, which counts until this is dropped.
pub(crate) struct Member(Census);

impl Census {
    pub(crate) fn member(&self) -> Member {
        self.0.fetch_add(1, Ordering::Relaxed);
        Member(self.clone())
    }

    pub(crate) fn is_crowded(&self) -> bool {
        self.0.load(Ordering::Relaxed) > MAX_KEPT_CONNECTIONS
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        self.0.0.fetch_sub(1, Ordering::Relaxed);
    }
}

/// Has the system end each connection that takes nothing of its reply for long, for which actix has no timer.
#[cfg(target_os = "linux")]
pub(crate) fn limit_stalled_writes(listener: &TcpListener) -> std::io::Result<()> {
    const WRITE_TIME: Duration = Duration::from_secs(10);
    socket2::SockRef::from(listener).set_tcp_user_timeout(Some(WRITE_TIME))
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn limit_stalled_writes(_: &TcpListener) -> std::io::Result<()> {
    Ok(())
}
