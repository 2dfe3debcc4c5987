//! Cardinals, ordinals and strings of digits. text2num knows the words; signs, decimals and digits are read here.

use std::sync::OnceLock;

use text2num::digit_string::DigitString;
use text2num::{LangInterpreter, Language};

use super::{Words, cuts, is, is_digits, look_up, strip_front};
use crate::locale::Locale;

const MINUS: &str = "minus|negative|menos|moins|meno|min";
const ORDINAL_ENDINGS: &str = "st|nd|rd|th|te|ter|ten|e|er|re|ère|ème|o|a|de|ste";

#[derive(Clone, Copy)]
pub struct Numbers {
    locale: Locale,
    /// None for Arabic, Hindi and Japanese.
    interpreter: Option<&'static Language>,
}

impl Numbers {
    pub fn of(locale: Locale) -> Self {
        const LANGUAGES: [&str; 7] = ["en", "de", "es", "fr", "it", "nl", "pt"];
        // Some interpreters build an automaton.
        static INTERPRETERS: [OnceLock<Option<Language>>; LANGUAGES.len()] =
            [const { OnceLock::new() }; LANGUAGES.len()];
        let language = locale.language();
        let interpreter = LANGUAGES
            .iter()
            .position(|known| *known == language)
            .and_then(|index| INTERPRETERS[index].get_or_init(|| text2num::get_interpreter_for(language)).as_ref());
        Self { locale, interpreter }
    }

    /// With its sign and decimals, as in `-2.5`.
    pub fn number(self, words: Words) -> Option<String> {
        match (strip_front(words, MINUS), words) {
            (Some(rest), _) => self.unsigned(rest).map(|number| format!("-{number}")),
            (None, [word]) if word.starts_with('-') => self.typed(&word[1..]).map(|number| format!("-{number}")),
            (None, _) => self.unsigned(words),
        }
    }

    /// A whole number that fits `T`.
    pub fn whole<T: std::str::FromStr>(self, words: Words) -> Option<T> {
        self.cardinal(words)?.parse().ok()
    }

    /// `2` for `second`, `2nd` and `2`.
    pub fn ordinal(self, words: Words) -> Option<String> {
        if let [word] = words {
            let ending = word.trim_start_matches(|letter: char| letter.is_ascii_digit());
            if ending.len() < word.len() {
                let digits = &word[..word.len() - ending.len()];
                return (ending.is_empty() || is(&[ending], ORDINAL_ENDINGS)).then(|| digits.into());
            }
        }
        self.interpret(words).filter(DigitString::is_ordinal).map(|digits| digits.to_string())
    }

    /// Numbers in a row, as a year, a code or a phone number is said: `nineteen oh five`, `double four`.
    pub fn digits(self, mut words: Words) -> Option<String> {
        let mut digits = String::new();
        while let [first, rest @ ..] = words {
            if let (Some(times), [digit, rest @ ..]) = (look_up(&[first], &[("double", 2), ("triple", 3)]), rest) {
                digits += &self.group(&[digit]).filter(|digit| digit.len() == 1)?.repeat(times);
                words = rest;
            } else {
                let (group, rest) = cuts(words).find_map(|(group, rest)| Some((self.group(group)?, rest)))?;
                digits += &group;
                words = rest;
            }
        }
        Some(digits).filter(|digits| !digits.is_empty())
    }

    fn group(self, words: Words) -> Option<String> {
        match words {
            ["oh"] => Some("0".into()),
            [word] if word.split('-').all(is_digits) => Some(word.replace('-', "")),
            _ => self.cardinal(words),
        }
    }

    fn unsigned(self, words: Words) -> Option<String> {
        let is_point =
            |word: &&str| self.interpreter.is_some_and(|known| known.check_decimal_separator(word).is_some());
        match (words.iter().position(is_point), words) {
            (Some(0), _) => Some(format!("0.{}", self.digits(&words[1..])?)),
            (Some(at), _) => Some(format!("{}.{}", self.cardinal(&words[..at])?, self.digits(&words[at + 1..])?)),
            (None, [word]) => self.typed(word).or_else(|| self.cardinal(words)),
            (None, _) => self.cardinal(words),
        }
    }

    /// A point is always a decimal point, since that is Alexa's format. A comma is what the locale makes it.
    fn typed(self, word: &str) -> Option<String> {
        let comma_groups = matches!(self.locale.language(), "en" | "ja" | "hi" | "ar")
            || matches!(self.locale.as_str(), "es-MX" | "es-US");
        let in_thousands = word.split('.').next()?.rsplit(',').next()?.len() == 3;
        let number = word.replace(
            ',',
            if comma_groups && in_thousands {
                ""
            } else if comma_groups {
                ","
            } else {
                "."
            },
        );
        number.splitn(2, '.').all(is_digits).then_some(number)
    }

    fn cardinal(self, words: Words) -> Option<String> {
        match words {
            [word] if is_digits(word) => Some((*word).into()),
            _ => self.interpret(words).filter(|digits| digits.marker.is_none()).map(|digits| digits.to_string()),
        }
    }

    fn interpret(self, words: Words) -> Option<DigitString> {
        let interpreter = self.interpreter?;
        let respelled = words.iter().enumerate().map(|(index, &word)| match (self.locale.language(), word) {
            ("en", "a") if index == 0 && words.get(1).is_some_and(|next| is(&[next], "hundred|thousand|million")) => {
                "one"
            }
            // This is how text2num spells it.
            ("en", "sixtieth") => "sixteeth",
            ("de", "eine") => "ein",
            ("fr", "une") => "un",
            // text2num takes these for the unit of time.
            ("es", "segundo") => "segunda",
            ("fr", "second" | "seconde") => "deuxième",
            _ => word,
        });
        // text2num lets a number begin with its language's `and`.
        interpreter.exec_group(respelled.clone().take(1)).ok()?;
        interpreter.exec_group(respelled).ok().filter(|digits| !digits.is_empty())
    }
}
