//! A TCP relay on loopback, whose connections can fail in the ways that a network's do.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// A relay, which ends with all its connections when this is dropped.
pub struct Link {
    /// The address that the relay listens on.
    pub address: SocketAddr,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    connections: Vec<Weak<Connection>>,
    is_down: bool,
}

struct Connection {
    ends: [TcpStream; 2],
    is_silent: AtomicBool,
}

impl Link {
    /// Relays each connection to `target`.
    pub fn to(target: SocketAddr) -> anyhow::Result<Self> {
        Self::choosing(move || Some(target))
    }

    /// Relays each connection to the address that `choose` gives for it, or else closes it.
    pub fn choosing(mut choose: impl FnMut() -> Option<SocketAddr> + Send + 'static) -> anyhow::Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let link = Self { address: listener.local_addr()?, state: Arc::default() };
        let state = Arc::downgrade(&link.state);
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let Some(state) = state.upgrade() else { return };
                if let Some(Ok(server)) = choose().map(TcpStream::connect) {
                    state.lock().unwrap_or_else(PoisonError::into_inner).relay([client, server]);
                }
            }
        });
        Ok(link)
    }

    /// Closes every open connection, so that both ends learn of it.
    pub fn cut(&self) {
        for connection in self.connections() {
            connection.close();
        }
    }

    /// Has every open connection carry nothing more, not even its end, as when a gateway forgets it.
    pub fn silence(&self) {
        for connection in self.connections() {
            connection.is_silent.store(true, Ordering::Relaxed);
        }
    }

    /// Silences the open connections, and each new one until [`Self::come_up`].
    pub fn go_down(&self) {
        self.state.lock().unwrap_or_else(PoisonError::into_inner).is_down = true;
        self.silence();
    }

    /// Lets new connections work again. Those that were silenced stay so.
    pub fn come_up(&self) {
        self.state.lock().unwrap_or_else(PoisonError::into_inner).is_down = false;
    }

    fn connections(&self) -> Vec<Arc<Connection>> {
        let state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.connections.iter().filter_map(Weak::upgrade).collect()
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.cut();
        self.state = Arc::default();
        // The thread that accepts notices the end only with its next connection.
        let _ = TcpStream::connect(self.address);
    }
}

impl State {
    fn relay(&mut self, ends: [TcpStream; 2]) {
        let connection = Arc::new(Connection { ends, is_silent: AtomicBool::new(self.is_down) });
        self.connections.retain(|known| known.strong_count() > 0);
        self.connections.push(Arc::downgrade(&connection));
        for is_outward in [true, false] {
            let connection = connection.clone();
            std::thread::spawn(move || connection.carry(is_outward));
        }
    }
}

impl Connection {
    fn carry(&self, is_outward: bool) {
        let [client, server] = &self.ends;
        let (mut from, mut to) = if is_outward { (client, server) } else { (server, client) };
        let _ = to.set_nodelay(true);
        let is_silent = || self.is_silent.load(Ordering::Relaxed);
        let mut buffer = vec![0; 32 << 10];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            if !is_silent() && to.write_all(buffer.split_at(length).0).is_err() {
                break;
            }
        }
        if !is_silent() {
            self.close();
        }
    }

    fn close(&self) {
        for end in &self.ends {
            let _ = end.shutdown(Shutdown::Both);
        }
    }
}
