//! Which suffix a count asks for.

use fixed_decimal::{Decimal, Sign};
use icu_locale_core::Locale;
use icu_plurals::{PluralCategory, PluralRules};

use super::js;
use super::resources::Resources;

/// The version of i18next's JSON format that the plural keys follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plurals {
    /// `key` and `key_plural`, or `key_0` to `key_5`.
    V3,
    /// `key_one`, `key_other` and the rest of CLDR's categories.
    V4,
}

impl Plurals {
    pub(super) fn used_by(resources: &Resources) -> Result<Self, String> {
        let ending = |suffix| resources.keys().find(|key| key.ends_with(suffix));
        match (ending("_plural"), ["_other", "_one", "_zero", "_two", "_few", "_many"].into_iter().find_map(ending)) {
            (Some(old), Some(new)) => Err(format!(
                "`{old}` is a v3 plural and `{new}` a v4 one, and i18next reads only one kind; \
                 set `plurals` to `v3` or `v4`"
            )),
            (Some(_), None) => Ok(Self::V3),
            (None, None) if ending("_0").is_some() => Ok(Self::V3),
            (None, _) => Ok(Self::V4),
        }
    }

    /// The suffixes for a count, best first. The bare key, which comes after them, is not among them.
    pub(super) fn suffixes(self, language: &str, count: f64, ordinal: bool) -> Result<Vec<Suffix>, String> {
        if self == Self::V3 {
            return Ok(vec![("", v3_suffix(language, count.abs())?)]);
        }
        let suffix = v4_suffix(language, count.abs(), ordinal)?;
        Ok(match ordinal {
            true => vec![("_ordinal", suffix), ("", suffix)],
            false if count == 0.0 => vec![("", "_zero"), ("", suffix)],
            false => vec![("", suffix)],
        })
    }
}

/// The kind of number and its form, such as `_ordinal` and `_two`.
pub type Suffix = (&'static str, &'static str);

const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// Before CLDR, i18next had rules of its own. They differ for Hindi and Portuguese, and for fractions.
fn v3_suffix(code: &str, n: f64) -> Result<&'static str, String> {
    let plural_if = |plural| if plural { "_plural" } else { "" };
    Ok(match code.split('-').next().unwrap_or(code) {
        "pt" if code != "pt-PT" => plural_if(n > 1.0),
        "de" | "dev" | "en" | "es" | "hi" | "it" | "nl" | "pt" => plural_if(n != 1.0),
        "fr" => plural_if(n >= 2.0),
        "ja" => "_0",
        "ar" => match (n, n % 100.0) {
            (0.0, _) => "_0",
            (1.0, _) => "_1",
            (2.0, _) => "_2",
            (_, 3.0..=10.0) => "_3",
            (_, 11.0..) => "_4",
            _ => "_5",
        },
        _ => return Err(format!("v3 plurals are supported for Alexa's languages only, and `{code}` is not one")),
    })
}

fn v4_suffix(code: &str, n: f64, ordinal: bool) -> Result<&'static str, String> {
    if n > MAX_SAFE_INTEGER {
        return Err("`count` is too large to have a plural form".into());
    }
    // Our CLDR data has a Spanish ordinal `one`, which Node's (CLDR 48) lacks.
    if ordinal && code.split('-').next() == Some("es") {
        return Ok("_other");
    }
    let unknown = || format!("there are no plural rules for `{code}`");
    let locale: Locale = if code == "dev" { "en" } else { code }.parse().map_err(|_| unknown())?;
    let rules = if ordinal { PluralRules::try_new_ordinal } else { PluralRules::try_new_cardinal };
    let rules = rules((&locale).into()).map_err(|_| unknown())?;
    let category = if n.fract() == 0.0 {
        rules.category_for(n as u64)
    } else {
        // `Intl.PluralRules` looks at the number as it would print it, with three decimals at most.
        let printed = js::rounded(n.to_string().parse().unwrap_or_default(), -3).trimmed_end();
        rules.category_for(&Decimal::new(Sign::None, printed))
    };
    Ok(match category {
        PluralCategory::Zero => "_zero",
        PluralCategory::One => "_one",
        PluralCategory::Two => "_two",
        PluralCategory::Few => "_few",
        PluralCategory::Many => "_many",
        PluralCategory::Other => "_other",
    })
}
