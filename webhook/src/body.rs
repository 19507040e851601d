//! Reads a review, within bounds on its size, on its time, and on the memory of all reviews together.

use std::sync::Arc;
use std::time::Duration;

use actix_web::web::{BytesMut, Payload};
use futures::TryStreamExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::admission::Fault;

/// An ordinary review takes no share of the pool, so large ones cannot crowd it out.
const FREE_BYTES: usize = 64 << 10;
/// The pool holds this many reviews of the largest size.
const LARGEST_AT_ONCE: usize = 4;
/// No API server waits longer.
const READ_TIME: Duration = Duration::from_secs(30);

pub(crate) struct Reader {
    max_bytes: usize,
    pool: Arc<Semaphore>,
}

/// A review, which holds its share of the pool until it is dropped.
pub(crate) struct Body {
    pub(crate) bytes: BytesMut,
    _shares: Vec<OwnedSemaphorePermit>,
}

impl Reader {
    pub(crate) fn new(max_bytes: usize) -> Self {
        let pool = max_bytes.saturating_mul(LARGEST_AT_ONCE).min(Semaphore::MAX_PERMITS);
        Self { max_bytes, pool: Arc::new(Semaphore::new(pool)) }
    }

    pub(crate) async fn read(&self, mut payload: Payload) -> Result<Body, Fault> {
        let reading = async {
            let (mut bytes, mut shares) = (BytesMut::new(), Vec::new());
            // Counted as it arrives, so that a caller cannot reserve what it never sends.
            while let Some(chunk) =
                payload.try_next().await.map_err(|error| Fault::Malformed(error.to_string()))?
            {
                if bytes.len() + chunk.len() > self.max_bytes {
                    return Err(Fault::TooLarge(self.max_bytes));
                }
                if bytes.len() + chunk.len() > FREE_BYTES {
                    let share = u32::try_from(chunk.len())
                        .ok()
                        .and_then(|size| self.pool.clone().try_acquire_many_owned(size).ok());
                    shares.push(share.ok_or(Fault::Busy)?);
                }
                bytes.extend_from_slice(&chunk);
            }
            Ok(Body { bytes, _shares: shares })
        };
        let late = |_| Err(Fault::Malformed(format!("it did not arrive within {READ_TIME:?}")));
        tokio::time::timeout(READ_TIME, reading).await.unwrap_or_else(late)
    }
}
