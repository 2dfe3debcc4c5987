//! Finding a skill, what travels inside it, and what a change rebuilds.

use super::{speaking, test_both_ways};
use crate::support::{Folder, Run};

const CASES: &str = "cases: [{ name: a, turns: [{ request: LaunchRequest, says: one }] }]";

fn skill(expression: &str, others: &[(&str, &str)]) -> Folder {
    let folder = Folder::new(others);
    folder.write("skill/index.js", format!("exports.handler = {};", speaking(expression)));
    folder.write("cases.yaml", CASES);
    folder
}

fn test(folder: &Folder) -> Run {
    test_both_ways(folder, "skill")
}

#[test]
fn a_skill_that_cannot_load_exits_3_with_the_file_and_line() {
    let faults = [
        ("index.js", "// first\nconst a = ;", "index.js:2:", "SyntaxError"),
        ("index.js", "\n\nrequire('./gone');", "index.js:3:", "Cannot find module './gone'"),
        ("index.js", "require('left-out');", "index.js:1:", "Cannot find module 'left-out'"),
        ("index.mjs", "await 1;\nawait import('./gone.js');", "index.mjs:2:", "Cannot find module"),
        ("index.js", "require('./broken');", "broken.js:3:", "   3 | if (a b) {}"),
        ("index.js", "require('./bad.json');", "bad.json:2", "SyntaxError"),
        ("index.js", "exports.main = () => {};", "exports no function `handler`", "it exports `main`"),
        ("index.ts", "\nconst a: = 1;", "index.ts:2:", "SyntaxError"),
        ("index.mjs", "// first\nimport a from 'left-out';\na();", "index.mjs:2:", "Cannot find package 'left-out'"),
    ];
    for (name, source, place, message) in faults {
        let others = [("skill/broken.js", "\n\nif (a b) {}"), ("skill/bad.json", "{\n,}"), ("cases.yaml", CASES)];
        let folder = Folder::new(&others);
        folder.write(&format!("skill/{name}"), source);
        test(&folder).exits(3, &[place, message]);
    }
}

#[test]
fn an_optional_module_and_a_top_level_that_needs_the_case_still_build() {
    let source = format!(
        "try {{ require('optional'); }} catch {{}}\nif (!process.env.WORD) require('for-development');\n\
         const word = process.env.WORD.trim();\nexports.main = {};",
        speaking("word")
    );
    let folder = Folder::new(&[
        ("skill/src/app.js", &source),
        ("cases.yaml", &format!("given: {{ env: {{ WORD: one }} }}\n{CASES}")),
    ]);
    folder.test("skill", &["cases.yaml", "--handler", "src/app.main"]).passes(1);
}

#[test]
fn an_edit_leaves_the_libraries_and_no_edit_runs_no_tool() {
    let large = format!("module.exports = 'one'; {}", "(function () {});".repeat(2000));
    let folder = skill("''", &[("skill/node_modules/word/index.js", &large)]);
    let source = |said| format!("const word = require('word'); exports.handler = {};", speaking(said));
    folder.write("skill/index.js", source("word"));
    test(&folder).passes(1).exits(0, &["loading the skill's libraries"]);
    folder.write("skill/index.js", source("word + '!'"));
    Run::of(folder.command(&["test", "skill", "cases.yaml"]).env("PATH", "")).fails(&["one!"]).lacks(&["libraries"]);
    folder.write("skill/node_modules/word/index.js", "module.exports = 'two';");
    test(&folder).fails(&["two!"]);
}

#[test]
fn an_edit_to_a_file_that_a_library_loads_late_is_seen() {
    let packages = [
        ("skill/node_modules/word/index.js", "module.exports = () => require('./late');"),
        ("skill/node_modules/word/late.js", "module.exports = 'one';"),
    ];
    let folder = skill("require('word')()", &packages);
    test(&folder).passes(1);
    folder.write("skill/node_modules/word/late.js", "module.exports = 'edited';");
    test(&folder).fails(&["edited"]);
}

#[test]
fn a_library_that_looks_at_the_world_while_it_loads_sees_the_cases() {
    let packages = [
        ("skill/node_modules/outer/package.json", r#"{ "dependencies": { "inner": "1" } }"#),
        ("skill/node_modules/outer/index.js", "module.exports = require('inner') + ' ' + require('./year');"),
        ("skill/node_modules/outer/year.js", "module.exports = new Date().getFullYear();"),
        ("skill/node_modules/outer/node_modules/inner/index.js", "module.exports = process.env.WORD ?? 'unset';"),
        ("skill/node_modules/inner/index.js", "module.exports = async () => (await import('./text.mjs')).default;"),
        ("skill/node_modules/inner/text.mjs", "export default 'another version';"),
    ];
    let folder = skill("require('outer') + ' ' + await require('inner')()", &packages);
    let case = |given, says| {
        format!("- {{ name: {says}, given: {given}, turns: [{{ request: LaunchRequest, says: {says} }}] }}")
    };
    let plain = case("{ now: 2031-01-01T00:00:00Z }", "unset 2031 another version");
    let set = case("{ now: 2032-01-01T00:00:00Z, env: { WORD: set } }", "set 2032 another version");
    folder.write("cases.yaml", format!("cases:\n{plain}\n{set}"));
    test(&folder).passes(2);
}

#[test]
fn a_library_that_reads_local_time_while_it_loads_sees_the_cases_zone() {
    let packages = [
        ("skill/node_modules/offset/index.js", "module.exports = new Date(0).getTimezoneOffset();"),
        ("skill/node_modules/zone/index.js", "module.exports = new Intl.DateTimeFormat().resolvedOptions().timeZone;"),
    ];
    let folder = skill("require('zone') + ' ' + require('offset')", &packages);
    let case = "given: { env: { TZ: Asia/Tokyo } }\nturns: [{ request: LaunchRequest, says: Asia/Tokyo -540 }]";
    folder.write("cases.yaml", case);
    test(&folder).passes(1);
}

#[cfg(unix)]
#[test]
fn a_package_has_its_hidden_code_and_a_linked_one_keeps_its_secrets() {
    let secret = "not-for-the-component";
    let files = [
        ("skill/node_modules/word/index.js", "module.exports = require('./.generated/word.js') + require('shared');"),
        ("skill/node_modules/word/.generated/word.js", "module.exports = 'o';"),
        ("skill/node_modules/word/package.json", r#"{ "dependencies": { "shared": "*" } }"#),
        (
            "shared/index.js",
            "module.exports = require('./.build/n.js') + require('fs').readFileSync(`${__dirname}/e.md`);",
        ),
        ("shared/.build/n.js", "module.exports = 'n';"),
        ("shared/e.md", "e"),
        ("shared/secrets.json", secret),
        ("shared/.ask/cli_config", secret),
        ("shared/.vscode/launch.json", secret),
    ];
    let folder = skill("require('word')", &files);
    std::os::unix::fs::symlink("../../shared", folder.path("skill/node_modules/shared")).unwrap();
    test(&folder).passes(1);
    folder.run(&["build", "skill", "-o", "skill.wasm"]).exits(0, &[]);
    folder.test("skill.wasm", &["cases.yaml"]).passes(1);
    assert!(!String::from_utf8_lossy(&std::fs::read(folder.path("skill.wasm")).unwrap()).contains(secret));
}

#[cfg(unix)]
#[test]
fn secrets_and_other_host_files_stay_outside() {
    let secret = "not-for-the-skill";
    let folder = skill("''", &[("skill/own.txt", "own"), ("skill/node_modules/word/index.js", "")]);
    let private = [".npmrc", ".env", ".ask/states.json", ".git/config", "../outside.txt", "node_modules/word/.npmrc"];
    private.iter().for_each(|name| folder.write(&format!("skill/{name}"), secret));
    folder.write("skill/.keys.js", format!("module.exports = '{secret}';"));
    let links = [("../outside.txt", "out"), ("..", "up"), ("own.txt", "in"), ("../../..", "node_modules/word/up")];
    for (target, name) in links {
        std::os::unix::fs::symlink(target, folder.path("skill").join(name)).unwrap();
    }
    let outside = folder.path("outside.txt").display().to_string();
    let absent = [&private[2..], &["out", "up/outside.txt", "node_modules/word/up/outside.txt", &outside]].concat();
    let read =
        "const read = (name) => { try { return require('fs').readFileSync(name); } catch (e) { return e.code; } };";
    let loading = "require('word'); try { if (!process.env.NAMES?.includes('own')) require('./.keys.js'); } catch {}";
    let handler = speaking("process.env.NAMES.split(' ').map(read).join(' ')");
    folder.write("skill/index.js", format!("{read} {loading} exports.handler = {handler};"));
    let write_case = |names: &str, says: &str| {
        folder.write("cases.yaml", format!("given: {{ env: {{ NAMES: '{names}' }} }}\n{}", CASES.replace("one", says)));
    };

    folder.run(&["build", "skill", "-o", "skill.wasm"]).exits(0, &[]);
    let built = std::fs::read(folder.path("skill.wasm")).unwrap();
    assert!(!String::from_utf8_lossy(&built).contains(secret));
    write_case(&format!("{} own.txt in", absent.join(" ")), &format!("{}own own", "ENOENT ".repeat(absent.len())));
    test(&folder).passes(1);
    folder.test("skill.wasm", &["cases.yaml"]).passes(1);
    write_case(".env .npmrc", "EACCES EACCES");
    folder.test("skill.wasm", &["cases.yaml"]).fails(&["read `.env`", "read `.npmrc`", "read `.keys.js`"]);
}
