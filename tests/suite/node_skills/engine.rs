//! The engine's own limits are no tighter than Node's, and what it cannot do is named.

use super::{launching, speaking};
use crate::support::Run;

fn saying(top_level: &str, expression: &str, keys: &str) -> Run {
    let index = format!("{top_level}\nexports.handler = {};", speaking(expression));
    let folder = launching(&[("index.js", &index)], keys);
    folder.write("skill-sandbox.yaml", "given: { limits: { memory: 96MiB, time: 60s } }");
    folder.test("skill", &["cases.yaml"])
}

#[test]
fn recursion_goes_as_deep_as_on_node() {
    let top_level = "const depth = (n) => (n ? depth(n - 1) + 1 : 0);\n\
                     const mapped = (n) => (n ? [n].map(() => mapped(n - 1))[0] + 1 : 0);\n\
                     const later = async (n) => (n ? (await later(n - 1)) + 1 : 0);";
    saying(top_level, "`${depth(12600)} ${mapped(3500)} ${await later(8400)}`", "says: 12600 3500 8400").passes(1);
}

#[test]
fn every_kind_of_stack_overflow_can_be_caught() {
    let top_level = "const nested = (wrap) => Array.from({ length: 300000 }).reduce(wrap, []);
        const overflows = [
          function call() { call(); },
          () => ({ get deeper() { return this.deeper; } }).deeper,
          () => String({ toString() { return `${this}`; } }),
          function sort() { [1, 2].sort(sort); },
          function replace() { 'a'.replace(/a/, replace); },
          () => { function* spin() { yield* spin(); } [...spin()]; },
          () => JSON.stringify(nested((inner) => [inner])),
          () => nested((inner) => [inner]).flat(Infinity),
          () => nested((inner) => new Proxy(inner, {})).missing,
          () => eval('['.repeat(300000)),
          async function later() { await later(); },
        ];
        const caught = async (run) => { try { await run(); } catch (error) { return error.name; } };";
    let names = "[...new Set(await Promise.all(overflows.map(caught)))].join()";
    saying(top_level, names, "says: RangeError").passes(1);
}

#[test]
fn garbage_never_reaches_the_memory_limit_and_what_is_kept_does() {
    let top_level = "const kept = [];\n\
        const churn = (keep) => { for (let n = 0; n < 4000; n++) { \
          const cycle = { bytes: new Uint8Array(100000) }; cycle.self = cycle; if (keep) kept.push(cycle); } return 'done'; };";
    saying(top_level, "churn(false)", "says: done").passes(1);
    saying(top_level, "churn(true)", "says: done").fails(&["memory limit of 96 MiB"]);
}

#[test]
fn the_context_of_async_local_storage_follows_each_chain() {
    let top_level = "const store = new (require('node:async_hooks').AsyncLocalStorage)();\n\
        const later = (name, delay) => store.run(name, async () => { \
          await new Promise((done) => setTimeout(done, delay)); await require('fs/promises').stat('.'); return store.getStore(); });";
    let expression = "`${await Promise.all([later('a', 9), later('b', 1)])} ${store.getStore()}`";
    saying(top_level, expression, "says: 'a,b undefined'").passes(1);
}

#[test]
fn a_feature_test_gets_an_answer_and_a_use_of_what_is_lacking_is_named() {
    let tests = "[typeof WebAssembly, typeof WebSocket, typeof process.binding('uv').errname].join(' ')";
    saying("", tests, "says: object function function").passes(1);
    let swallowed = "(() => { try { require('v8').getHeapSnapshot(); } catch { return 'fine'; } })()";
    saying("", swallowed, "says: fine").fails(&["does not support `v8.getHeapSnapshot`", "index.js:2:"]);
}
