//! The skills in `guest-examples/`, built as a user builds them.

use crate::support::{Folder, Run, built, repo, sandbox};

#[track_caller]
fn passes(source: &str, cases: &str) {
    let listed = Run::of(sandbox().arg("list").arg(repo(cases))).stdout.lines().count();
    Run::of(sandbox().args(["test", &built(source)]).arg(repo(cases))).passes(listed).lacks(&["warning"]);
}

#[test]
fn the_rust_quiz_passes() {
    passes("guest-examples/rust", "guest-examples/cases");
}

#[test]
fn the_wasi_http_service_passes() {
    passes("guest-examples/http", "guest-examples/http/cases");
}

#[test]
fn wasi_http_reaches_nothing_but_the_router() {
    let folder =
        Folder::new(&[("a.yaml", "turns: [{ intent: WeatherIntent, slots: { city: Oslo }, saysLike: I cannot }]")]);
    folder
        .test(&built("guest-examples/http"), &["a.yaml"])
        .fails(&["nothing answers GET https://weather.example/now?city=Oslo"]);
}
