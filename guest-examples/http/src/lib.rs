//! A skill that is a stock `wasi:http` service, and knows nothing of the sandbox. It reads out the temperature.

use std::error::Error;
use std::io::{Read, Write};

use serde_json::{Value, json};
use wasip2::http::outgoing_handler;
use wasip2::http::types::{
    Fields, IncomingBody, IncomingRequest, OutgoingBody, OutgoingRequest, OutgoingResponse, ResponseOutparam, Scheme,
};

struct Service;

wasip2::http::proxy::export!(Service);

impl wasip2::exports::http::incoming_handler::Guest for Service {
    fn handle(request: IncomingRequest, outparam: ResponseOutparam) {
        let (status, text) = match answer(&request) {
            Ok(envelope) => (200, envelope.to_string()),
            Err(error) => (500, error.to_string()),
        };
        let response = OutgoingResponse::new(Fields::new());
        response.set_status_code(status).expect("the status is valid");
        let body = response.body().expect("the body is taken once");
        ResponseOutparam::set(outparam, Ok(response));
        body.write().expect("the stream is taken once").write_all(text.as_bytes()).expect("the caller is listening");
        OutgoingBody::finish(body, None).expect("the body has no declared length");
    }
}

fn answer(request: &IncomingRequest) -> Result<Value, Box<dyn Error>> {
    let envelope = read_json(&request.consume().map_err(|()| "the request has no body")?)?;
    let request = &envelope["request"];
    let (text, ends) = match (request["type"].as_str(), request["intent"]["slots"]["city"]["value"].as_str()) {
        (Some("SessionEndedRequest"), _) => return Ok(json!({ "version": "1.0", "response": {} })),
        (_, None) => ("Which city?".to_owned(), false),
        (_, Some(city)) => match temperature(city) {
            Ok(degrees) => (format!("It is {degrees} degrees in {city}."), true),
            Err(error) => {
                eprintln!("no forecast for {city}: {error}");
                ("I cannot get the weather right now.".to_owned(), true)
            }
        },
    };
    Ok(
        json!({ "version": "1.0", "response": { "outputSpeech": { "type": "PlainText", "text": text }, "shouldEndSession": ends } }),
    )
}

fn temperature(city: &str) -> Result<f64, Box<dyn Error>> {
    let escape =
        |byte: u8| if byte.is_ascii_alphanumeric() { char::from(byte).to_string() } else { format!("%{byte:02X}") };
    let path = format!("/now?city={}", String::from_iter(city.bytes().map(escape)));
    let request = OutgoingRequest::new(Fields::new());
    let addressed = request.set_scheme(Some(&Scheme::Https)).and(request.set_authority(Some("weather.example")));
    addressed.and(request.set_path_with_query(Some(&path))).map_err(|()| "the URL is not valid")?;
    let options = outgoing_handler::RequestOptions::new();
    options.set_first_byte_timeout(Some(3_000_000_000)).map_err(|()| "the host has no time-outs")?;
    let pending = outgoing_handler::handle(request, Some(options))?;
    pending.subscribe().block();
    let response = pending.get().and_then(Result::ok).ok_or("no response came")??;
    if response.status() != 200 {
        return Err(format!("status {}", response.status()).into());
    }
    let forecast = read_json(&response.consume().map_err(|()| "the response has no body")?)?;
    Ok(forecast["degrees"].as_f64().ok_or("the forecast has no degrees")?)
}

fn read_json(body: &IncomingBody) -> Result<Value, Box<dyn Error>> {
    let mut bytes = Vec::new();
    body.stream().map_err(|()| "the body is already taken")?.read_to_end(&mut bytes)?;
    Ok(serde_json::from_slice(&bytes)?)
}
