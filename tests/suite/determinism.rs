//! The same verdicts and transcripts, whatever the machine and the state of the cache.

use std::fs;
use std::process::Stdio;

use crate::support::{Folder, Run, built, repo};

fn suite() -> Folder {
    let script = "turns: [{ intent: StartIntent, capture: { at: { $js: 'String(new Date()) + Math.random()' } } }, { intent: StartIntent, slots: { level: '${at}' } }]";
    Folder::new(&[(
        "script.yaml",
        &format!("given: {{ i18n: '{}' }}\n{script}", repo("guest-examples/strings.json").display()),
    )])
}

/// The JSON report of a passing run.
fn transcripts(
    folder: &Folder,
    adjust: impl FnOnce(&mut std::process::Command) -> &mut std::process::Command,
) -> String {
    let mut command = folder.command(&["test", &built("guest-examples/rust"), "script.yaml"]);
    command
        .arg(repo("guest-examples/cases"))
        .args(["--json", "report.json"])
        .env("SKILL_SANDBOX_CACHE", folder.path("cache"));
    Run::of(adjust(&mut command)).exits(0, &[]);
    folder.read("report.json")
}

#[test]
fn transcripts_are_byte_identical() {
    let folder = suite();
    let cold = transcripts(&folder, |command| command.args(["--jobs", "1"]));
    assert!(cold.contains("What is"));
    assert_eq!(cold, transcripts(&folder, |command| command.args(["--jobs", "1"])));
    assert_eq!(cold, transcripts(&folder, |command| command.args(["--jobs", "8"])));
    assert_eq!(
        cold,
        transcripts(&folder, |command| command.envs([
            ("TZ", "Asia/Kathmandu"),
            ("LANG", "tr_TR.UTF-8"),
            ("LC_ALL", "de_DE")
        ]))
    );
    assert_eq!(cold, transcripts(&folder, |command| command.env_clear().env("HOME", "/proc/nowhere")));
}

#[test]
fn a_capped_address_space_gives_the_same_transcripts() {
    let folder = suite();
    let usual = transcripts(&folder, |command| command);
    let (skill, cases) = (built("guest-examples/rust"), repo("guest-examples/cases"));
    Run::of(&mut folder.capped(&["test", &skill, "script.yaml", cases.to_str().unwrap(), "--json", "report.json"]))
        .exits(0, &[]);
    assert_eq!(usual, folder.read("report.json"));
}

#[test]
fn a_suite_passes_with_no_network_no_environment_no_writable_home_and_little_address_space() {
    let folder = suite();
    let capped = folder.capped(&["test", &built("guest-examples/rust"), "script.yaml"]);
    let mut command = std::process::Command::new("unshare");
    command.args(["--map-root-user", "--net", "env", "-i", "HOME=/proc", "/bin/sh"]).args(capped.get_args());
    Run::of(command.current_dir(folder.path(""))).passes(1);
}

#[test]
fn a_damaged_cache_is_rebuilt() {
    let folder = suite();
    let expected = transcripts(&folder, |command| command);
    let damages: [fn(&mut Vec<u8>); 3] = [
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.iter_mut().skip(5000).for_each(|byte| *byte ^= 1),
        Vec::clear,
    ];
    for damage in damages {
        let entries =
            Vec::from_iter(fs::read_dir(folder.path("cache/entries")).unwrap().map(|entry| entry.unwrap().path()));
        assert!(entries.len() > 1);
        for path in entries {
            let mut bytes = fs::read(&path).unwrap();
            damage(&mut bytes);
            fs::write(path, bytes).unwrap();
        }
        assert_eq!(expected, transcripts(&folder, |command| command));
    }
}

#[test]
fn runs_can_share_an_empty_cache() {
    let (folder, skill) = (suite(), built("guest-examples/rust"));
    let start = |_| {
        folder
            .command(&["test", &skill, "script.yaml"])
            .env("SKILL_SANDBOX_CACHE", folder.path("cache"))
            .stdout(Stdio::piped())
            .spawn()
            .unwrap()
    };
    for child in [0; 4].map(start) {
        Run::from(child.wait_with_output().unwrap()).passes(1);
    }
}

#[test]
fn a_component_that_is_replaced_is_not_taken_for_the_old_one() {
    let folder = Folder::new(&[("a.yaml", "turns: [{ request: LaunchRequest, says: 'Which city?' }]")]);
    fs::copy(built("guest-examples/http"), folder.path("skill.wasm")).unwrap();
    folder.test("skill.wasm", &["a.yaml"]).passes(1);
    fs::copy(crate::support::probe(), folder.path("skill.wasm")).unwrap();
    folder.test("skill.wasm", &["a.yaml"]).fails(&["there is no speech"]);
}

#[test]
fn damaged_build_tools_are_installed_again() {
    let folder = Folder::new(&[
        ("a.yaml", "turns: [{ request: LaunchRequest }]"),
        ("skill/index.js", "exports.handler = async () => ({ response: {} });"),
    ]);
    let test =
        || Run::of(folder.command(&["test", "skill", "a.yaml"]).env("SKILL_SANDBOX_CACHE", folder.path("cache")));
    test().passes(1);
    let entries =
        fs::read_dir(folder.path("cache/entries")).unwrap().map(|entry| entry.unwrap().path().join("data.files"));
    let data = entries.into_iter().find(|path| path.is_file()).unwrap();
    fs::File::options().write(true).open(data).unwrap().set_len(1000).unwrap();
    test().passes(1).exits(0, &["installing"]);
}
