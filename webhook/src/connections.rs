//! How many connections there may be, and how long each may stall.

use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use crate::error::CallError;
use crate::head::Flow;
use crate::pool::{Pool, Reservation};

pub(crate) const HANDSHAKE_TIME: Duration = Duration::from_secs(3);
pub(crate) const HEADER_TIME: Duration = Duration::from_secs(5);
/// The API server keeps idle connections for 90 s. If Stile closed one first, a call could race the close.
pub(crate) const IDLE_TIME: Duration = Duration::from_secs(120);

/// The connections to the port for reviews.
pub(crate) struct Connections {
    open: Arc<AtomicUsize>,
    most: usize,
    /// The pool of connections whose calls wait for a turn, for room or for a look-up.
    waiting: Arc<Pool>,
}

/// One connection, which counts until this guard is dropped.
pub(crate) struct ConnectionGuard(Arc<AtomicUsize>);

impl Connections {
    pub(crate) fn new(most: usize) -> Self {
        let waiting = Pool::new(format!("calls that wait may hold {most} connections"), most, 0);
        Self { open: Arc::default(), most, waiting }
    }

    pub(crate) fn count_one(&self) -> ConnectionGuard {
        self.open.fetch_add(1, Ordering::Relaxed);
        ConnectionGuard(self.open.clone())
    }

    /// Whether the connections are near their limit. While they are, each ends with its reply, so that idle connections
    /// can never take all the room.
    pub(crate) fn are_crowded(&self) -> bool {
        self.open.load(Ordering::Relaxed) > self.most * 2 / 3
    }

    /// Lets a call keep its connection while it waits.
    pub(crate) fn keep_waiting(&self, flow: &Flow) -> Result<Reservation, CallError> {
        // The pool knows nothing of idle connections, so the last ones are kept from those who have many.
        let is_nearly_full = self.open.load(Ordering::Relaxed) > self.most * 7 / 8;
        if is_nearly_full && self.waiting.held_by(flow) > self.most / 16 {
            return Err(self.waiting.refusal());
        }
        self.waiting.take(flow, 1)
    }
}

impl Drop for ConnectionGuard {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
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
