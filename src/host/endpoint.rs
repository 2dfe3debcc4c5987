//! A skill that runs somewhere else, behind a URL.

use std::sync::Arc;
use std::time::Duration;

use ureq::tls::TlsConfig;
use ureq::{Agent, Error, Timeout};
use url::Url;

use super::{Failure, FailureKind, HostError, MAX_RESPONSE_BYTES};
use crate::secrets;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Endpoint {
    url: Url,
    agent: Agent,
}

impl Endpoint {
    pub fn new(url: &str) -> Result<Self, HostError> {
        // Reports show the URL in their commands to rerun a case.
        secrets::learn_variable("SKILL", url);
        let url = Url::parse(url).map_err(|error| HostError(format!("`{url}` is not a URL: {error}")))?;
        #[expect(
            deprecated,
            reason = "the other provider needs CMake and minutes to build, for test traffic that holds no secret"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = Agent::config_builder()
            .http_status_as_error(false)
            // Alexa follows no redirect and knows no proxy of this machine's.
            .max_redirects(0)
            .proxy(None)
            .timeout_resolve(Some(CONNECT_TIMEOUT))
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build());
        Ok(Self { url, agent: config.build().new_agent() })
    }

    pub fn post(&self, envelope: &str, time: Duration) -> Result<Result<String, Failure>, HostError> {
        let request = self.agent.post(self.url.as_str()).content_type("application/json; charset=utf-8");
        let request = request.config().timeout_send_body(Some(time)).timeout_recv_response(Some(time));
        let answer = request.timeout_recv_body(Some(time)).build().send(envelope).and_then(|mut response| {
            let body =
                response.body_mut().with_config().limit(MAX_RESPONSE_BYTES as u64).lossy_utf8(true).read_to_string()?;
            Ok((response.status().as_u16(), body))
        });
        match answer {
            Ok((status, body)) => Ok(Failure::unless_success(status, body)),
            Err(Error::BodyExceedsLimit(_)) => Ok(Err(Failure::oversized())),
            Err(Error::Timeout(stage)) if !matches!(stage, Timeout::Connect | Timeout::Resolve) => {
                let message = format!("the endpoint had not answered after the time limit of {time:?}");
                Ok(Err(Failure::new(FailureKind::Limit, message)))
            }
            // The origin alone, since the rest of a URL can hold a secret.
            Err(error) => Err(HostError(format!(
                "cannot reach the skill at {}: {error}\nhint: is it running, and on that port?",
                self.url.origin().ascii_serialization()
            ))),
        }
    }
}
