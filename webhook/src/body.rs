//! The bodies of reviews and replies, within bounds on their size, their time, and the memory of all together.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use actix_web::HttpRequest;
use actix_web::body::{BoxBody, SizedStream};
use actix_web::http::header::CONTENT_LENGTH;
use actix_web::web::{Bytes, BytesMut, Payload};
use futures::TryStreamExt;

use crate::admission::Fault;
use crate::pool::{Pool, Portion};

/// An ordinary review or reply is no larger.
const FREE_BYTES: usize = 64 << 10;
/// A buffer that grows leaves each of its earlier sizes behind. Room that is never written takes no memory.
const MAX_RESERVED_BYTES: usize = 512 << 10;
/// The pool holds this many reviews of the largest size.
const LARGEST_AT_ONCE: usize = 4;

pub(crate) struct Bodies {
    max_review_bytes: usize,
    pool: Arc<Pool>,
}

/// A review, which holds its portion of the pool until it is dropped.
pub(crate) struct Body {
    pub(crate) bytes: BytesMut,
    _portion: Portion,
}

impl Bodies {
    pub(crate) fn new(max_review_bytes: usize) -> Self {
        let size = max_review_bytes.saturating_mul(LARGEST_AT_ONCE);
        Self { max_review_bytes, pool: Pool::new("large reviews and replies", size, FREE_BYTES) }
    }

    pub(crate) async fn read(
        &self,
        request: &HttpRequest,
        mut payload: Payload,
        time: Duration,
    ) -> Result<Body, Fault> {
        let declared =
            request.headers().get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
        let room = declared.unwrap_or(0).min(MAX_RESERVED_BYTES);
        let reading = async {
            let (mut bytes, mut portion) = (BytesMut::with_capacity(room), self.pool.portion());
            // Counted as it arrives, so that a caller cannot take of the pool what it never sends.
            while let Some(chunk) =
                payload.try_next().await.map_err(|error| Fault::Malformed(error.to_string()))?
            {
                if bytes.len() + chunk.len() > self.max_review_bytes {
                    return Err(Fault::TooLarge(self.max_review_bytes));
                }
                portion.grow_to(bytes.len() + chunk.len())?;
                bytes.extend_from_slice(&chunk);
            }
            Ok(Body { bytes, _portion: portion })
        };
        tokio::time::timeout(time, reading).await.unwrap_or(Err(Fault::Late(time)))
    }

    /// A large reply holds a portion until its caller has read it. It goes in pieces, because a connection
    /// keeps a buffer of the size of the largest piece that it has sent.
    pub(crate) fn send(&self, reply: Vec<u8>) -> Result<BoxBody, Fault> {
        if reply.len() <= FREE_BYTES {
            return Ok(BoxBody::new(reply));
        }
        let (length, mut portion, mut rest) = (reply.len(), self.pool.portion(), Bytes::from(reply));
        portion.grow_to(length)?;
        let pieces = std::iter::from_fn(move || {
            let _until_the_last_piece = &portion;
            (!rest.is_empty()).then(|| Ok::<_, Infallible>(rest.split_to(rest.len().min(FREE_BYTES))))
        });
        Ok(BoxBody::new(SizedStream::new(length as u64, futures::stream::iter(pieces))))
    }
}
