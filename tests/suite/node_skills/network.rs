//! Node's own clients against the mocks and the virtual clock. What Node can answer too is compared in `parity`.

use super::run;
use crate::support::Run;

const GIVEN: &str = "
given:
  s3: { things: {} }
  http:
    - { url: 'https://api.example.test/fact*', body: fact }
    - { url: 'https://api.example.test/scores', body: stored }
    - { url: 'https://api.example.test/stale', headers: { content-length: 99 }, body: edited }
    - { url: 'https://api.example.test/slow', delay: 6s, body: late }
";

/// Each turn is a case of its own.
fn run_each(turns: &[&str]) -> Run {
    let cases: String = turns.iter().map(|turn| format!("  - turns: [{{ {turn} }}]\n")).collect();
    run("tests/skills/node/network", &format!("{GIVEN}cases:\n{cases}"))
}

#[test]
fn only_a_stub_or_a_time_out_moves_the_clock() {
    let turns = [
        "intent: Prompt, says: 'fact,fact,fact after 0', calls: [{ service: clock, count: 0 }]",
        "intent: SlowWithDeadline, says: late after 6000, calls: [{ service: clock, count: 0 }]",
        "intent: GetTimesOut, says: ECONNRESET after 700",
        "intent: GetTimesOut, says: ECONNRESET after 700, faults: [{ service: http, effect: hang }]",
        "intent: FetchTimesOut, says: TimeoutError after 700",
        "intent: FetchTimesOut, says: TimeoutError after 700, faults: [{ service: http, effect: hang }]",
    ];
    run_each(&turns).passes(turns.len());
}

#[test]
fn requests_reach_the_router_as_a_server_would_read_them() {
    let turns = [
        "intent: Together, calls: [{ url: '*?1' }, { url: '*?2' }, { url: '*?3' }]",
        "intent: LookedUp, says: '192.0.2.1,fact'",
        "intent: OwnSocket, says: fact",
        "intent: UrlAsHost, says: ENOTFOUND, calls: []",
        "intent: StaleLength, says: 'edited,edited'",
        "intent: LengthInCharacters, says: 'stored,stored', calls: [{ body: éab, count: 2 }]",
        "intent: Large, says: 'true,true'",
    ];
    run_each(&turns).passes(turns.len());
}

#[test]
fn a_write_that_the_handler_forgot_is_reported() {
    for turn in ["intent: ForgetsRequest", "intent: ForgetsSecondFetch"] {
        run_each(&[turn]).exits(0, &["POST https://api.example.test/scores was still pending"]);
    }
}

#[test]
fn what_the_mocks_cannot_answer_fails_the_case_by_name() {
    let rows = [
        ("intent: Unstubbed", "nothing answers GET https://api.example.test/other"),
        ("intent: Redis", "other than HTTP/1.1 on a connection to cache.example.test:6379"),
        ("intent: Silent", "other than HTTP/1.1 on a connection to database.example.test:3306"),
        ("intent: Probe", "other than HTTP/1.1 on a connection to mail.example.test:993"),
        ("intent: Tunnel", "a proxy's tunnel (`CONNECT api.example.test:443`)"),
        ("intent: WebSocket", "a WebSocket on a connection to api.example.test:443"),
        ("intent: Http2", "does not support HTTP/2"),
        ("intent: RelativePath", "a path without a leading `/` (`fact`)"),
        ("intent: LowerCaseMethod", "a method that is not in upper case (`patch`)"),
        ("intent: Pinned", "reading `fingerprint256` of a server's certificate"),
        ("intent: Listen", "a server that listens for connections"),
        ("intent: Query", "a DNS query (for `example.test`)"),
        ("intent: WasmFunction", "running WebAssembly (a module's export `run`)"),
        ("intent: WasmMemory", "running WebAssembly (a module's export `memory`)"),
    ];
    let (turns, phrases): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    run_each(&turns).fails(&phrases).fails(&["0 passed"]);
}
