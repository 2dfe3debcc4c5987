//! Each `$` matcher, where it holds and where it does not.

use crate::support::check_both_ways;

const GIVEN: &str = "{ i18n: { en: { translation: { HI_one: '{{count}} point', HI_other: '{{count}} points', ANY: [Two, 2 points] } } } }";
const TURN: &str = "intent: Go, withSessionAttributes: { n: 7, s: héllo, l: [1, { a: 2 }], m: { $x: 1 }, z: null, e: {} }, \
                    envelope: { probe: { reply: { outputSpeech: { type: SSML, ssml: '<speak>2 <p>points</p></speak>' } } } }";

#[track_caller]
fn on_attributes(rows: &[(&str, &str, &str)]) {
    let wrap = |expected| format!("hasAttributes: {{ {expected} }}");
    let owned = Vec::from_iter(rows.iter().map(|(right, wrong, message)| (wrap(right), wrap(wrong), *message)));
    check_both_ways(
        GIVEN,
        &Vec::from_iter(owned.iter().map(|(right, wrong, message)| (TURN, &**right, &**wrong, *message))),
    );
}

#[test]
fn on_values() {
    on_attributes(&[
        ("s: { $contains: éll }", "s: { $contains: ELL }", "`s` in the session's attributes does not contain `ELL`"),
        ("l: { $contains: { a: 2 } }", "l: { $contains: '1' }", "has no element that would be `\"1\"`"),
        ("s: { $regex: 'l+o$' }", "s: { $regex: ^l }", "does not match `^l`"),
        ("n: { $anyOf: [6, 7] }", "n: { $anyOf: [6, '7'] }", "should be `6` or be `\"7\"`"),
        ("n: { $allOf: [{ $gt: 6 }, { $lt: 8 }] }", "n: { $allOf: [7, 8] }", "differs"),
        ("n: { $not: 6 }", "n: { $not: 7 }", "should not be `7`"),
        ("m: { $equals: { $x: 1 } }", "l: { $equals: [1, {}] }", "differs"),
        ("z: { $exists: true }", "q: { $exists: true }", "`q` in the session's attributes is missing"),
        ("q: { $exists: false }", "z: { $exists: false }", "should not exist"),
        ("n: { $gt: 6.5 }", "n: { $gt: 7 }", "should be greater than 7"),
        ("n: { $gte: 7 }", "n: { $gte: 8 }", "should be at least 8"),
        ("n: { $lt: 8 }", "n: { $lt: 7 }", "should be less than 7"),
        ("n: { $lte: 7 }", "n: { $lte: 6 }", "should be at most 6"),
        ("n: { $gt: 1, $lt: 9 }", "n: { $gt: 1, $lt: 2 }", "should be less than 2"),
        ("s: { $length: 5 }", "s: { $length: 6 }", "has length 5, which should be `6`"),
        ("l: { $length: { $gt: 1 } }", "m: { $length: 0 }", "has length 1"),
        ("n: { $js: value % 2 === 1 }", "n: { $js: value % 2 === 0 }", "should satisfy the script"),
        ("e: {}", "m: {}", "should be an empty map"),
        ("z: null", "q: null", "is missing"),
    ]);
}

#[test]
fn a_missing_or_unfit_subject_is_never_a_pass() {
    on_attributes(&[
        ("q: { $not: { $exists: true } }", "q: { $not: 1 }", "is missing"),
        ("s: { $not: { $contains: x } }", "n: { $not: { $contains: x } }", "is a number"),
        ("n: { $not: { $gt: 9 } }", "s: { $not: { $gt: 9 } }", "is text"),
        ("n: { $gt: 1 }", "s: { $gt: 1 }", "is text, not a number"),
        ("n: { $js: 'true' }", "q: { $js: 'true' }", "is missing"),
        ("n: { $not: { $js: 'false' } }", "n: { $not: { $js: value.nothing } }", "the script gave `undefined`"),
        ("s: { $not: { $t: ANY } }", "s: { $not: { $t: NONE } }", "missing translation `NONE` for `en-US`"),
    ]);
}

#[test]
fn on_speech() {
    check_both_ways(
        GIVEN,
        &[
            (TURN, "says: { $t: HI, count: 2 }", "says: { $t: HI, count: 1 }", "speech differs"),
            (TURN, "says: { $t: ANY }", "says: { $t: HO }", "missing translation `HO` for `en-US`"),
            (TURN, "saysLike: { $t: ANY }", "saysLike: { $t: HI, count: 3 }", "speech does not contain `3 points`"),
            (TURN, r"says: { $regex: '^\d points$' }", "says: { $regex: speak }", "speech does not match `speak`"),
            (TURN, "says: { $regex: '<p>\\w+</p>' }", "says: { $regex: <s> }", "does not match `<s>`"),
            (TURN, "says: { $contains: 2 p }", "says: { $contains: 3 }", "speech does not contain `3`"),
            (TURN, "saysLike: { $allOf: [2, points] }", "saysLike: { $allOf: [2, goals] }", "does not contain `goals`"),
            (TURN, "saysLike: { $anyOf: [3, points] }", "saysLike: { $anyOf: [3, goals] }", "contains none of the 2"),
            (TURN, "saysLike: { $not: goals }", "saysLike: { $not: points }", "speech should not contain `points`"),
            (TURN, "saysLike: { $equals: 2 points }", "saysLike: { $equals: points }", "speech differs"),
            (TURN, "says: { $length: { $lt: 9 } }", "says: { $length: { $lt: 8 } }", "speech has length 8"),
        ],
    );
}
