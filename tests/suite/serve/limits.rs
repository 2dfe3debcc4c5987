//! What the server refuses, and that nobody can hold it up.

use std::io::Read;
use std::process::Stdio;

use serde_json::json;

use super::{Answer, Server, count, orders};
use crate::support::{Folder, probe};

#[test]
fn what_a_web_page_could_send_never_reaches_the_skill() {
    let (server, body) = (Server::of_probe(&[]), orders(json!([])).to_string());
    let head = server.head("POST", "/");
    for header in
        ["Origin: https://page.example", "Origin: null", "Origin: http://localhost", "Sec-Fetch-Site: cross-site"]
    {
        server.send(&format!("{head}\r\n{header}"), &body).is(403, "web pages");
    }
    for host in ["page.example", "localhost.page.example", "127.0.0.1.page.example:80", ""] {
        server.send(&head.replace(&server.address, host), &body).is(403, "--allow-host");
    }
    for kind in
        ["text/plain", "application/x-www-form-urlencoded", "multipart/form-data", "text/plain; application/json", ""]
    {
        server.send(&head.replace("application/json", kind), &body).is(415, "application/json");
    }
    server.send(&server.head("POST", "/reset").replace("application/json", "text/plain"), "").is(415, "");
    let preflight = server.send(&format!("{}\r\nOrigin: https://page.example", server.head("OPTIONS", "/")), "");
    assert!(!preflight.is(403, "").head.contains("access-control"));
    assert_eq!(count(&server), 1);
}

#[test]
fn the_servers_own_names_are_accepted() {
    let (server, body) = (Server::of_probe(&["--allow-host", "Skill"]), orders(json!([])).to_string());
    let head = server.head("POST", "/").replace("application/json", "Application/JSON; charset=utf-8");
    for host in ["localhost:3000", "LOCALHOST", "[::1]:3000", "skill:3000"] {
        server.send(&head.replace(&server.address, host), &body).is(200, "version");
    }
}

#[test]
fn bad_requests_get_a_reason() {
    let server = Server::of_probe(&[]);
    server.send(&server.head("POST", "/"), "{").is(400, "cannot read the request");
    server.send(&server.head("POST", "/"), &format!("{}{}", "[".repeat(9999), "]".repeat(9999))).is(400, "recursion");
    server.post("/", &json!({ "request": 1 })).is(400, "not a request envelope");
    server.post("/elsewhere", &json!({})).is(404, "--help");
    assert!(server.get("/").is(405, "POST").head.contains("allow: post"));
    Answer::read(server.connect("nonsense\r\n\r\n")).is(400, "");
    server.stop().exits(0, &["refused POST /elsewhere: 404"]);
}

#[test]
fn sizes_are_bounded() {
    let (server, limit) = (Server::of_probe(&[]), 1 << 20);
    let (head, envelope) = (server.head("POST", "/"), orders(json!([])).to_string());
    server.send(&head, &(" ".repeat(limit - envelope.len()) + &envelope)).is(200, "version");
    Answer::read(server.connect(&format!("{head}\r\nContent-Length: {}\r\n\r\n", limit + 1))).is(413, "1 MiB");
    let chunked = format!("{head}\r\nTransfer-Encoding: chunked\r\n\r\n{:x}\r\n{}", 2 * limit, " ".repeat(limit + 1));
    Answer::read(server.connect(&chunked)).is(413, "1 MiB");
    server.send(&format!("{head}\r\nX-Long: {}", "a".repeat(200_000)), &envelope).is(431, "");
}

#[test]
fn stalled_clients_block_nobody_and_the_oldest_make_room() {
    let server = Server::of_probe(&[]);
    let head = server.head("POST", "/");
    let large =
        json!({ "request": { "type": "LaunchRequest" }, "probe": { "attributes": { "a": "a".repeat(900_000) } } })
            .to_string();
    let _never_reads = server.connect(&format!("{head}\r\nContent-Length: {}\r\n\r\n{large}", large.len()));
    let halves = ["", "POST / HT", &format!("{head}\r\nContent-Length: 100\r\n\r\n{{")].map(str::to_owned);
    let mut stalled = Vec::new();
    for half in halves.iter().cycle().take(540) {
        stalled.push(server.connect(half));
        if stalled.len() % 60 == 0 {
            server.post("/", &orders(json!([]))).is(200, "version");
        }
    }
    assert_eq!(stalled[0].read(&mut [0]).unwrap(), 0);
}

#[test]
fn a_log_that_nobody_reads_blocks_nobody() {
    let server = Server::with_log(Folder::new(&[]), &probe(), &[], Stdio::piped());
    let chatty = orders(json!(vec![json!({ "log": "a".repeat(400) }); 30]));
    for _ in 0..30 {
        server.post("/", &chatty).is(200, "version");
    }
}
