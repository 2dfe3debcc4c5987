//! Connections. Only whole requests go on to the skill, so a slow client holds up nobody.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::{Request, StatusCode};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::{Body, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio::time;

use super::answer::{Answer, Refusal};
use super::guard::{self, Guard};
use super::log::Log;
use super::route::Route;
use crate::report::text::{inert, shortened};

const MAX_BODY_BYTES: usize = 1 << 20;
const MAX_HEAD_BYTES: usize = 64 << 10;
const MAX_CONNECTIONS: usize = 512;
/// For a request's head, and again for its body.
const PATIENCE: Duration = Duration::from_secs(30);
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(10);

/// What every connection needs.
pub struct Front {
    pub guard: Guard,
    pub jobs: mpsc::Sender<Job>,
    pub log: Log,
}

pub struct Job {
    pub route: Route,
    pub body: Bytes,
    pub reply: oneshot::Sender<Result<Answer, Refusal>>,
}

/// Returns only if it cannot start.
pub fn serve(listener: std::net::TcpListener, front: Front) -> io::Error {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let Err(error) = runtime.and_then(|runtime| runtime.block_on(accept(listener, Arc::new(front))));
    error
}

async fn accept(listener: std::net::TcpListener, front: Arc<Front>) -> io::Result<Infallible> {
    listener.set_nonblocking(true)?;
    let listener = TcpListener::from_std(listener)?;
    let mut connections = VecDeque::<JoinHandle<()>>::new();
    loop {
        let accepted = listener.accept().await;
        connections.retain(|connection| !connection.is_finished());
        // The oldest makes room, since otherwise idle connections could shut everyone out. An error is for want of
        // file descriptors, unless the client has merely left.
        let is_full = accepted.as_ref().is_err_and(|error| error.kind() != io::ErrorKind::ConnectionAborted);
        if is_full || connections.len() >= MAX_CONNECTIONS {
            connections.pop_front().inspect(JoinHandle::abort);
        }
        match accepted {
            Ok((stream, _)) => connections.push_back(tokio::spawn(attend(stream, front.clone()))),
            Err(_) => time::sleep(PAUSE_AFTER_ERROR).await,
        }
    }
}

async fn attend(stream: TcpStream, front: Arc<Front>) {
    let _ = stream.set_nodelay(true);
    let service = service_fn(|request| async { Ok::<_, Infallible>(front.respond(request).await) });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(MAX_HEAD_BYTES);
    // hyper has answered what could be answered. The rest concerns that client alone.
    let _ = http.serve_connection(TokioIo::new(stream), service).await;
}

impl Front {
    async fn respond(&self, request: Request<Incoming>) -> Answer {
        let (method, uri) = (request.method().clone(), request.uri().clone());
        self.forward(request).await.unwrap_or_else(|refusal| {
            let line = format!("{method} {}: {} {}", uri.path(), refusal.status.as_u16(), refusal.message);
            self.log.write(format!("refused {}\n", inert(&shortened(&line, 500))));
            refusal.answer()
        })
    }

    async fn forward(&self, request: Request<Incoming>) -> Result<Answer, Refusal> {
        self.guard.admit(request.headers())?;
        let route = Route::find(request.method(), request.uri().path())?;
        if route.takes_json() {
            guard::require_json(request.headers())?;
        }
        let body = read(request.into_body()).await?;
        let (reply, answer) = oneshot::channel();
        let _ = self.jobs.send(Job { route, body, reply }).await;
        answer.await.map_err(|_| Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "the server is stopping"))?
    }
}

async fn read(body: Incoming) -> Result<Bytes, Refusal> {
    let too_large = || {
        let message = format!("the request is larger than the limit of {} MiB", MAX_BODY_BYTES >> 20);
        Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message)
    };
    if body.size_hint().lower() > MAX_BODY_BYTES as u64 {
        return Err(too_large());
    }
    match time::timeout(PATIENCE, Limited::new(body, MAX_BODY_BYTES).collect()).await {
        Ok(Ok(collected)) => Ok(collected.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(too_large()),
        Ok(Err(error)) => Err(Refusal::bad_request(format!("cannot read the body: {error}"))),
        Err(_) => Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, format!("the body had not come after {PATIENCE:?}"))),
    }
}
