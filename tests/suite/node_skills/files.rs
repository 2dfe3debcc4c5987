//! Where Lambda's file system differs from a developer's. `expressions/files.js` compares the rest with Node.

use super::{launching, speaking, test_both_ways};
use crate::support::Run;

/// Launches a skill that speaks what `body` returns, or the message of what it throws.
fn check(body: &str, speech: &str) -> Run {
    let outcome = format!("await (async () => {{ {body} }})().then(String, (error) => error.message)");
    let source = format!("const fs = require('fs'); exports.handler = {};", speaking(&outcome));
    let keys = format!("response: {{ response: {{ outputSpeech: {{ text: {speech:?} }} }} }}");
    test_both_ways(&launching(&[("index.js", &source)], &keys), "skill")
}

#[test]
fn only_tmp_can_be_written() {
    let body = "
        fs.writeFileSync('/tmp/a', '');
        const changes = [
          () => fs.writeFileSync('new', ''), () => fs.appendFileSync('index.js', ''), () => fs.unlinkSync('index.js'),
          () => fs.chmodSync('index.js', 0), () => fs.mkdirSync('logs'),
          () => fs.mkdirSync('logs', { recursive: true }), () => fs.renameSync('/tmp/a', 'a'),
        ];
        return changes.map((change) => { try { change(); } catch (error) { return error.code; } });";
    check(body, "EROFS,EROFS,EROFS,EROFS,EROFS,ENOENT,EXDEV").passes(1);
}

#[test]
fn tmp_starts_empty_and_its_modes_count() {
    let body = "
        if (fs.readdirSync('/tmp').length > 0) return 'not empty';
        fs.writeFileSync('/tmp/a', '', { mode: 0o400 });
        await fs.promises.appendFile('/tmp/a', 'more');";
    check(body, "EACCES: permission denied, open '/tmp/a'").passes(1);
}

#[test]
fn watching_fails_by_name() {
    let body = "try { fs.watch('/tmp'); } catch {} try { fs.watchFile('/tmp', () => {}); } catch {} return 'done';";
    check(body, "done").fails(&["does not support `fs.watch`", "does not support `fs.watchFile`"]);
}
