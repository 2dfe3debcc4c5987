//! `wasi:http` in both directions: requests posted to a component, and its own calls to the router.

use bytes::Bytes;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use tokio::task::unconstrained;
use wasmtime::Store;
use wasmtime_wasi_http::p2::bindings::Proxy;
use wasmtime_wasi_http::p2::bindings::http::types::Scheme;
use wasmtime_wasi_http::{Error, RequestOptions, WasiBody, WasiHttpHooks, WasiHttpView};

use super::scheduler::Timers;
use super::state::State;
use super::{Failure, FailureKind, MAX_RESPONSE_BYTES};
use crate::mocks::http::{HttpRequest, HttpResponse};
use crate::mocks::{Delayed, SharedMocks};

const MAX_REQUEST_BYTES: usize = 32 << 20;

pub struct Outgoing {
    pub mocks: SharedMocks,
    pub timers: Timers,
}

type Connection = Box<dyn Future<Output = Result<(), Error>> + Send>;

/// Posts an envelope as Alexa posts it to a web service.
pub async fn post(
    store: &mut Store<State>,
    proxy: &Proxy,
    envelope: &str,
) -> wasmtime::Result<Result<String, Failure>> {
    let request = http::Request::post("https://skill.invalid/")
        .header("content-type", "application/json; charset=utf-8")
        .header("content-length", envelope.len())
        .header("accept", "application/json")
        .body(body_of(envelope.as_bytes().to_vec()))?;
    let (sender, receiver) = tokio::sync::oneshot::channel();
    let request = store.data_mut().http().new_incoming_request(Scheme::Https, request)?;
    let outparam = store.data_mut().http().new_response_outparam(sender)?;
    // The guest blocks on its body's stream until somebody reads it.
    let reader = wasmtime_wasi::runtime::spawn(unconstrained(async move {
        let no_response = |_| Failure::new(FailureKind::Crash, "the skill returned without setting a response");
        let response = receiver.await.map_err(no_response)?;
        let (head, body) = response.map_err(|code| Failure::new(FailureKind::Error, code.to_string()))?.into_parts();
        let body = Limited::new(body, MAX_RESPONSE_BYTES).collect().await.map_err(|error| {
            if error.is::<LengthLimitError>() {
                return Failure::oversized();
            }
            Failure::new(FailureKind::Crash, format!("the skill did not finish its response's body: {error}"))
        })?;
        Failure::unless_success(head.status.as_u16(), String::from_utf8_lossy(&body.to_bytes()).into_owned())
    }));
    proxy.wasi_http_incoming_handler().call_handle(store, request, outparam).await?;
    Ok(reader.await)
}

impl WasiHttpHooks for Outgoing {
    fn send_request(
        &mut self,
        request: http::Request<WasiBody>,
        options: Option<RequestOptions>,
        _: Connection,
    ) -> Box<dyn Future<Output = Result<(http::Response<WasiBody>, Connection), Error>> + Send> {
        let (mocks, timers) = (self.mocks.clone(), self.timers.clone());
        Box::new(unconstrained(async move {
            // Nothing here can stop the guest, so what it cannot be answered fails the turn from the journal.
            let refuse = |message: String| {
                mocks.lock().journal.problem(message, None);
                Error::HttpRequestDenied
            };
            let request = read_request(request).await.map_err(refuse)?;
            let routed = mocks.lock().route(&request);
            let Delayed { value, delay } = routed.map_err(|limit| refuse(limit.0))?;
            if let Some(patience) = options.and_then(|options| options.first_byte_timeout).filter(|time| *time < delay)
            {
                timers.sleep(patience).await;
                return Err(Error::ConnectionReadTimeout);
            }
            timers.sleep(delay).await;
            let response = into_http(value.map_err(|_| Error::ConnectionRefused)?);
            let response = response.map_err(|error| refuse(format!("a stub's response is not valid HTTP: {error}")))?;
            Ok((response, Box::new(async { Ok(()) }) as Connection))
        }))
    }
}

async fn read_request(request: http::Request<WasiBody>) -> Result<HttpRequest, String> {
    let (head, body) = request.into_parts();
    let unreadable =
        |error: &dyn std::fmt::Display| format!("cannot read the skill's request to {}: {error}", head.uri);
    let body = Limited::new(body, MAX_REQUEST_BYTES).collect().await.map_err(|error| unreadable(&error))?;
    let text = |value: &http::HeaderValue| String::from_utf8_lossy(value.as_bytes()).into_owned();
    Ok(HttpRequest {
        method: head.method.as_str().to_uppercase(),
        url: head.uri.to_string().parse().map_err(|error| unreadable(&error))?,
        headers: head.headers.iter().map(|(name, value)| (name.to_string(), text(value))).collect(),
        body: body.to_bytes().into(),
    })
}

fn into_http(response: HttpResponse) -> http::Result<http::Response<WasiBody>> {
    let builder = http::Response::builder().status(response.status);
    response
        .headers
        .iter()
        .fold(builder, |builder, (name, value)| builder.header(name, value))
        .body(body_of(response.body))
}

fn body_of(bytes: Vec<u8>) -> WasiBody {
    Full::new(Bytes::from(bytes)).map_err(|never| match never {}).boxed_unsync()
}
