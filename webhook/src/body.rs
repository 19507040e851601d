//! The bodies of reviews and replies, within bounds on their size, their time, and the memory of all together.

use std::convert::Infallible;
use std::sync::Arc;

use actix_web::HttpRequest;
use actix_web::body::{BoxBody, SizedStream};
use actix_web::error::PayloadError;
use actix_web::http::header::CONTENT_LENGTH;
use actix_web::web::{Bytes, BytesMut, Payload};
use futures::TryStreamExt;

use crate::connections::Connections;
use crate::deadlines::Deadlines;
use crate::error::CallError;
use crate::head::Head;
use crate::pool::{Pool, Reservation};

/// An ordinary review or reply is no larger than this, and takes nothing from the pool.
const FREE_BYTES: usize = 64 << 10;
/// The pool holds this many reviews of the largest size.
const LARGEST_AT_ONCE: usize = 4;

pub(crate) struct Bodies {
    max_review_bytes: usize,
    pool: Arc<Pool>,
}

/// A review, which holds its reservation of the pool until it is dropped.
pub(crate) struct Body {
    pub(crate) bytes: BytesMut,
    pub(crate) reservation: Reservation,
}

/// A reply, which holds its reservation until its caller has read it.
pub(crate) struct Reply {
    bytes: Vec<u8>,
    reservation: Option<Reservation>,
}

/// A review that is arriving.
struct IncomingBody {
    payload: Payload,
    bytes: BytesMut,
    length: usize,
    max_length: usize,
}

impl Bodies {
    pub(crate) fn new(max_review_bytes: usize) -> Self {
        let size = max_review_bytes.saturating_mul(LARGEST_AT_ONCE);
        let limit = format!("large reviews and replies may take {size} bytes");
        Self { max_review_bytes, pool: Pool::new(limit, size, FREE_BYTES) }
    }

    /// Reads a review's body. `head` is filled in as early as possible, even if the rest fails.
    pub(crate) async fn read(
        &self,
        request: &HttpRequest,
        payload: Payload,
        head: &mut Head,
        connections: &Connections,
        deadlines: Deadlines,
    ) -> Result<Body, CallError> {
        let declared =
            request.headers().get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
        let declared = declared.unwrap_or(0).min(self.max_review_bytes);
        let bytes = BytesMut::with_capacity(declared.min(2 * FREE_BYTES));
        let mut incoming = IncomingBody { payload, bytes, length: 0, max_length: self.max_review_bytes };
        let reading = async {
            let mut has_more = incoming.keep_next().await?;
            head.read(&incoming.bytes, false);
            while has_more && incoming.length <= FREE_BYTES {
                has_more = incoming.keep_next().await?;
            }
            head.read(&incoming.bytes, !has_more);
            if !has_more {
                return Ok(self.pool.reservation(&head.flow()));
            }
            let read = self.read_the_rest(&mut incoming, declared, head, connections, deadlines).await;
            if matches!(read, Err(CallError::Busy(_))) {
                // A caller that is still sending when its connection is closed may never read the reply.
                incoming.bytes = BytesMut::new();
                while incoming.next().await?.is_some() {}
            }
            read
        };
        let read = tokio::time::timeout_at(deadlines.start + deadlines.timeout, reading).await;
        let reservation = read.unwrap_or(Err(CallError::Late(deadlines.timeout)))?;
        Ok(Body { bytes: incoming.bytes, reservation })
    }

    /// Reads the rest of a large body, after waiting for room for all that is declared, since bodies that each had a
    /// part could wait for one another.
    async fn read_the_rest(
        &self,
        incoming: &mut IncomingBody,
        declared: usize,
        head: &mut Head,
        connections: &Connections,
        deadlines: Deadlines,
    ) -> Result<Reservation, CallError> {
        let flow = head.flow();
        let connection = connections.keep_waiting(&flow)?;
        let mut reservation =
            self.pool.wait_for(&flow, declared.max(incoming.length), deadlines.waiting).await?;
        drop(connection);
        // A buffer that grows leaves each of its earlier sizes behind. Room that is never written takes no memory.
        incoming.bytes.reserve(declared.saturating_sub(incoming.length));
        while incoming.keep_next().await? {
            reservation.grow_to(incoming.length)?;
        }
        head.read(&incoming.bytes, true);
        if head.flow() == flow {
            return Ok(reservation);
        }
        drop(reservation);
        self.pool.take(&head.flow(), incoming.length)
    }
}

impl IncomingBody {
    async fn next(&mut self) -> Result<Option<Bytes>, CallError> {
        let piece = self.payload.try_next().await.map_err(|error| match error {
            PayloadError::Incomplete(_) | PayloadError::Io(_) => CallError::HungUp,
            error => CallError::Malformed(error.to_string()),
        })?;
        self.length += piece.as_ref().map_or(0, Bytes::len);
        if self.length > self.max_length { Err(CallError::TooLarge(self.max_length)) } else { Ok(piece) }
    }

    /// Appends the next piece of the body, and says whether there was one.
    async fn keep_next(&mut self) -> Result<bool, CallError> {
        let Some(piece) = self.next().await? else { return Ok(false) };
        self.bytes.extend_from_slice(&piece);
        Ok(true)
    }
}

impl Reply {
    /// A reply that takes over the reservation of its review.
    pub(crate) fn new(bytes: Vec<u8>, mut reservation: Reservation) -> Result<Self, CallError> {
        reservation.grow_to(bytes.len())?;
        Ok(Self { bytes, reservation: Some(reservation) })
    }

    /// A reply that is known to be too short to need a reservation.
    pub(crate) fn short(bytes: Vec<u8>) -> Self {
        Self { bytes, reservation: None }
    }

    /// The HTTP body of the reply. A large reply goes in pieces, because a connection keeps a buffer of the size of the
    /// largest piece that it has sent. `when_sent` is dropped uncalled if the connection ends before the last.
    pub(crate) fn into_body(self, when_sent: impl FnOnce() + 'static) -> BoxBody {
        let (length, Self { bytes, reservation }) = (self.bytes.len(), self);
        if length <= FREE_BYTES {
            when_sent();
            return BoxBody::new(bytes);
        }
        let (mut rest, mut when_sent) = (Bytes::from(bytes), Some(when_sent));
        let pieces = std::iter::from_fn(move || {
            let _until_the_last_piece = &reservation;
            let piece = rest.split_to(rest.len().min(FREE_BYTES));
            if let Some(call) = when_sent.take_if(|_| rest.is_empty()) {
                call();
            }
            (!piece.is_empty()).then_some(Ok::<_, Infallible>(piece))
        });
        BoxBody::new(SizedStream::new(length as u64, futures::stream::iter(pieces)))
    }
}
