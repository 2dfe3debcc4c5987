//! Which cases run, and the exit codes that follow.

use crate::support::{Folder, probe};

fn suite() -> Folder {
    Folder::new(&[(
        "a.yaml",
        "
given: { locales: [en-US, de-DE] }
cases:
  - { name: quick one, tags: [smoke], turns: [{ intent: Go }] }
  - { name: slowly does it, turns: [{ intent: Go }] }
  - { name: big one, tags: [slow], turns: [{ intent: Go }] }
  - { name: later, skip: not built, turns: [{ intent: Go, says: Never }] }",
    )])
}

#[test]
fn filters_tags_and_locales_select() {
    let folder = suite();
    let run = |flags: &[&str]| folder.test(&probe(), &[&["a.yaml"], flags].concat());
    run(&[]).passes(6).exits(0, &["2 skipped"]);
    run(&["--filter", "one"]).passes(4);
    run(&["--filter", "quick", "--filter", "big", "--locale", "de_de"]).passes(2).lacks(&["en-US"]);
    run(&["--tag", "smoke,slow"]).passes(4);
    run(&["--skip", "slow"]).passes(4).lacks(&["big one"]);
    run(&["--skip", "does it"]).passes(4).lacks(&["slowly"]);
}

#[test]
fn a_run_that_tests_nothing_is_no_success() {
    let folder = suite();
    for flags in [["--filter", "nothing"], ["--tag", "smok"], ["--locale", "ja-JP"], ["--filter", "later"]] {
        folder.test(&probe(), &["a.yaml", flags[0], flags[1]]).exits(4, &[]);
    }
    folder.test(&probe(), &[".git"]).exits(4, &["found no case"]);
    folder.test(&probe(), &["gone"]).exits(2, &["cannot read `gone`"]);
    folder.test(&probe(), &["a.yaml", "--partition", "hash:3/2"]).exits(2, &["hash:M/N"]);
}

#[test]
fn partitions_cover_every_case_exactly_once() {
    let rows = String::from_iter((0..50).map(|n| format!("{{ n: {n} }}, ")));
    let folder = Folder::new(&[(
        "a.yaml",
        &format!("given: {{ locales: [en-US, de-DE] }}\nexamples: [{rows}]\nturns: [{{ intent: Go }}]"),
    )]);
    let passed = |flags: &[&str]| {
        let run = folder.test(&probe(), &[&["a.yaml"], flags].concat());
        Vec::from_iter(run.exits(0, &[]).stdout.lines().filter(|line| line.starts_with("PASS")).map(str::to_owned))
    };
    let parts = ["hash:1/3", "hash:2/3", "hash:3/3"].map(|part| passed(&["--partition", part]));
    assert!(parts.iter().all(|part| part.len() > 15));
    let (mut joined, mut whole) = (parts.concat(), passed(&[]));
    joined.sort();
    whole.sort();
    assert_eq!(joined, whole);
    assert!(passed(&["--partition", "hash:1/1000000"]).is_empty());
}

#[test]
fn fail_fast_stops_at_the_first_failure_in_file_order() {
    let cases = "cases:\n  - turns: [{ intent: Go, repeat: 200 }]\n".to_owned()
        + &"  - turns: [{ intent: Go, says: No }]\n".repeat(20);
    Folder::new(&[("a.yaml", &cases)])
        .test(&probe(), &["a.yaml", "--fail-fast", "--jobs", "4"])
        .fails(&["1 passed, 1 failed, 19 not run"]);
}
