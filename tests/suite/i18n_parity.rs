//! The translator against npm's i18next, and what it says where it cannot follow.

use serde::Deserialize;
use serde_json::{Map, Value, json};
use skill_sandbox::locale;
use skill_sandbox::mocks::i18n::{I18n, I18nError, Options, Plurals, Translation};

use crate::support::node;

#[test]
fn answers_as_i18next_does_with_v4_plurals() {
    compare("v4", Plurals::V4);
}

#[test]
fn answers_as_i18next_20_does_with_v3_plurals() {
    compare("v3", Plurals::V3);
}

#[test]
fn a_missing_key_says_what_would_help() {
    let resources = json!({
        "de": {"WELCOME": "Hallo", "points_other": "Punkte", "outer": "$t(inner)"},
        "en": {"BYE": "Bye"},
    });
    for (key, options, message) in [
        ("WELCOM", json!({}), "`WELCOM` for `de-DE`; did you mean `WELCOME`?"),
        ("BYE", json!({}), "`BYE` for `de-DE`; it is only in `en`"),
        ("points", json!({"count": 1}), "`points` for `de-DE`; a count of 1 needs the form `points_one`"),
        (
            "points",
            json!({"count": "2"}),
            "`points` for `de-DE`; it has only plural forms, so pass a number as `count`",
        ),
        ("outer", json!({}), "`inner` for `de-DE`"),
    ] {
        let error = translate(&resources, key, options).unwrap_err();
        assert_eq!(error.to_string(), format!("missing translation {message}"));
    }
}

#[test]
fn what_cannot_be_reproduced_is_refused() {
    for (text, options, reason) in [
        ("{{v, currency}}", json!({"v": 1}), "the format `currency` is not supported"),
        ("$t(other, uppercase)", json!({}), "the format `uppercase` is not supported"),
        ("$t(other, {\"count\": {{n}} })", json!({}), "are not JSON"),
        ("a", json!({"keySeparator": false}), "the option `keySeparator`"),
        ("a", json!({"interpolation": {"prefix": "__"}}), "the option `interpolation.prefix`"),
        ("a", json!({"postProcess": "interval"}), "the post-processor `interval`"),
        ("a", json!({"count": [1]}), "`count` must be a number"),
        ("a", json!({"count": 1e21}), "`count` is too large"),
        ("%d", json!({"sprintf": ["ten"]}), "cannot format `\"ten\"` as `%d`"),
        ("%99999999999999999999999s", json!({"sprintf": ["a"]}), "grows past 1 MiB"),
        (&"{{v}}".repeat(1001), json!({"v": 1}), "more than 1000 variables"),
    ] {
        let error = translate(&json!({"de": {"key": text, "other": "b"}}), "key", options).unwrap_err().to_string();
        assert!(error.starts_with("cannot translate `key` for `de-DE`: ") && error.contains(reason), "{error}");
    }
}

#[test]
fn runaway_nesting_stops() {
    let error = |entries: Value| translate(&json!({"de": entries}), "0", json!({"x": "x"})).unwrap_err().to_string();
    assert!(error(json!({"0": "$t(1)", "1": "$t(2)", "2": "$t(0)"})).contains("nests more than 32 deep"));

    let ladder = |rung: &dyn Fn(usize) -> String| {
        let rungs = (0..20).map(|level| (level.to_string(), rung(level + 1)));
        rungs.chain([("20".into(), String::new())]).collect::<Value>()
    };
    assert!(error(ladder(&|next| format!("$t({next})").repeat(9))).contains("expands to too much text"));
    let growing = ladder(&|next| format!("$t({next}, {{\"x\": \"{}\"}})", "{{x}}".repeat(9)));
    assert!(error(growing).contains("grows past 1 MiB"));
}

#[test]
fn used_keys_are_spelled_as_listed() {
    let resources = json!({
        "de": {
            "translation": {"all": "$t(facts.1) $t(n, {'count': 2}) $t(ui:menu.title)", "facts": ["a", "b"], "n_other": "n"},
            "ui": {"menu": {"title": "t", "back": "z"}},
        },
        "en": {"translation": {"all": "", "n_one": "n"}},
    });
    let keys = I18n::new(resources.clone(), Options::default()).unwrap().keys();
    assert_eq!(keys, ["all", "facts", "n_one", "n_other", "ui:menu.back", "ui:menu.title"]);
    let used = |key| translate(&resources, key, json!({})).unwrap().used_keys;
    assert_eq!(used("all"), ["all", "facts", "n_other", "ui:menu.title"]);
    assert_eq!(used("ui:menu"), ["ui:menu.title", "ui:menu.back"]);
}

#[test]
fn the_keys_choose_the_plural_format() {
    for plural in ["n_plural", "n_other"] {
        let resources = json!({"de": {"n": "one", plural: "many"}});
        assert_eq!(translate(&resources, "n", json!({"count": 2})).unwrap().value, "many");
    }
    let numbered = json!({"de": {"n": "some", "n_zero": "none", "tip_0": "not a plural"}});
    assert_eq!(translate(&numbered, "n", json!({"count": 0})).unwrap().value, "none");
}

#[test]
fn sprintf_reaches_each_member_and_runs_after_nesting() {
    let resources = json!({"de": {"hello": ["Hi %s", "$t(inner)!"], "inner": "Ho %s"}});
    assert_eq!(translate(&resources, "hello", json!({"sprintf": ["Al"]})).unwrap().value, json!(["Hi Al", "Ho Al!"]));
}

#[test]
fn misshapen_resources_say_what_is_wrong() {
    for (resources, message) in [
        (json!([]), "must be a map of languages"),
        (json!({"translation": {"a": "b"}}), "`translation` is not a language code"),
        (json!({"WELCOME": "Hi"}), "`WELCOME` is not a language code"),
        (json!({"en_us": {}}), "did you mean `en-US`?"),
        (json!({"en": "Hi"}), "the language `en` must be a map"),
        (json!({"en": {"translation": {}, "a": "b"}}), "`a` in `en` stands beside the namespace"),
        (json!({"en": {"a_plural": "", "b_other": ""}}), "set `plurals`"),
    ] {
        let error = I18n::new(resources, Options::default()).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[derive(Deserialize)]
struct World {
    resources: Value,
    fallback: Vec<String>,
    escape: bool,
    calls: Vec<Call>,
}

#[derive(Debug, Deserialize)]
struct Call {
    locale: String,
    key: String,
    options: Map<String, Value>,
    exists: bool,
    answer: Value,
}

fn compare(version: &str, plurals: Plurals) {
    let seed = std::env::var("I18N_SEED").unwrap_or("1".into());
    let output = node("tests/oracles/i18next.mjs").args([version, &seed]).args(locale::NAMES).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let worlds: Vec<World> = serde_json::from_slice(&output.stdout).unwrap();

    let (mut translated, mut differences) = (0, Vec::new());
    for World { resources, fallback, escape, calls } in worlds {
        let i18n = I18n::new(resources, Options { fallback, plurals: Some(plurals), escape: Some(escape) }).unwrap();
        for call in calls {
            let result = i18n.translate(&call.locale, &call.key, &call.options);
            let answer = match &result {
                Ok(translation) => json!({"value": translation.value}),
                Err(I18nError::Missing { .. }) => json!("missing"),
                Err(I18nError::Refused { .. }) => json!("refused"),
            };
            translated += usize::from(result.is_ok());
            let exists = i18n.exists(&call.locale, &call.key, &call.options);
            if answer != call.answer || exists != call.exists {
                let Call { locale, key, options, answer, .. } = call;
                let options = Value::from(options);
                differences.push(format!(
                    "{locale} {key} {options}\n  i18next: {answer}\n  ours: {result:?}, exists: {exists}"
                ));
            }
        }
    }
    let first = &differences[..differences.len().min(8)];
    assert!(first.is_empty(), "{} differences, starting with:\n{}", differences.len(), first.join("\n"));
    assert!(translated > 11_000, "only {translated} calls had a translation");
}

fn translate(resources: &Value, key: &str, options: Value) -> Result<Translation, I18nError> {
    I18n::new(resources.clone(), Options::default()).unwrap().translate("de-DE", key, options.as_object().unwrap())
}
