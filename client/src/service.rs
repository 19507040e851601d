//! Stands between a client and its connection.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use http::Request;
use kube::client::Body;
use tokio::sync::Mutex;
use tower::{BoxError, Service};

use crate::overrider::Overrider;

/// The service that an [`OverrideLayer`](crate::OverrideLayer) puts around another.
pub struct OverrideService<S> {
    overrider: Overrider,
    /// It is called only once the rules have run, and kube's own service cannot be cloned.
    inner: Arc<Mutex<S>>,
}

impl<S> OverrideService<S> {
    pub(crate) fn new(overrider: Overrider, inner: S) -> Self {
        Self { overrider, inner: Arc::new(Mutex::new(inner)) }
    }
}

impl<S> Service<Request<Body>> for OverrideService<S>
where
    S: Service<Request<Body>> + Send + 'static,
    S::Future: Send,
    S::Error: Into<BoxError>,
{
    type Response = S::Response;
    type Error = BoxError;
    type Future = Pin<Box<dyn Future<Output = Result<S::Response, BoxError>> + Send>>;

    /// Each call waits for the inner service by itself.
    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        let (overrider, inner) = (self.overrider.clone(), self.inner.clone());
        Box::pin(async move {
            let request = overrider.rewrite(request).await?;
            let response = {
                let mut inner = inner.lock().await;
                std::future::poll_fn(|context| inner.poll_ready(context).map_err(Into::into)).await?;
                inner.call(request)
            };
            response.await.map_err(Into::into)
        })
    }
}

impl<S> fmt::Debug for OverrideService<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OverrideService").finish_non_exhaustive()
    }
}
