use skill_sandbox::locale::Locale;

use super::*;

pub const CONVERTED: [&str; 7] = ["NUMBER", "Ordinal", "FOUR_DIGIT_NUMBER", "PhoneNumber", "DATE", "TIME", "DURATION"];

pub fn model_with(slot_type: &str) -> Model {
    let slots = json!([{ "name": "v", "type": format!("AMAZON.{slot_type}") }]);
    model_of("x", json!([{ "name": "I", "slots": slots, "samples": ["{v}"] }]), json!([]))
}

/// `table` is `words = value; ...`, with `!` for words that are no such value.
#[track_caller]
fn converts(locale: &str, slot_type: &str, table: &str) {
    let rows: Vec<(&str, String)> = table
        .split(';')
        .map(|row| row.trim().split_once(" = ").unwrap())
        .map(|(said, value)| (said, if value == "!" { "NoMatch".into() } else { format!("I v={value}") }))
        .collect();
    let rows: Vec<_> = rows.iter().map(|(said, expected)| (*said, expected.as_str())).collect();
    check(&model_with(slot_type), &Device::new().in_session(locale), &rows);
}

#[test]
fn english_numbers() {
    converts(
        "en-US",
        "NUMBER",
        "zero = 0; a hundred and five = 105; two thousand twenty-six = 2026; minus four = -4; -4 = -4;
        three point one four = 3.14; 1.50 = 1.50; 1,000 = 1000; 007 = 007; first = !; two and = !; 1 2 = !; 1,2 = !",
    );
    converts("en-US", "Ordinal", "second = 2; twenty-first = 21; sixtieth = 60; 3rd = 3; two = !");
    converts(
        "en-US",
        "FOUR_DIGIT_NUMBER",
        "nineteen eighty four = 1984; oh oh four two = 0042; nineteen oh five = 1905",
    );
    converts("en-GB", "PhoneNumber", "plus four four double seven one = +44771; (202) 555-0143 = 2025550143; call = !");
}

#[test]
fn german_numbers() {
    converts(
        "de-DE",
        "NUMBER",
        "eins = 1; eine = 1; Dreihundertzweiunddreißig = 332; eine million = 1000000;
        zwei komma fünf = 2.5; 2,5 = 2.5; und fünf = !",
    );
    converts("de-DE", "Ordinal", "dritte = 3; einundzwanzigsten = 21; 3. = 3");
}

#[test]
fn numbers_in_the_other_languages() {
    for (locale, numbers, ordinals) in [
        (
            "es-MX",
            "ochenta y cinco = 85; una = 1; menos dos = -2; dos punto cinco = 2.5",
            "tercero = 3; segunda = 2; segundo = 2; 1º = 1",
        ),
        (
            "fr-FR",
            "quatre-vingt-dix-sept = 97; vingt et un = 21; une = 1; neuf = 9",
            "premier = 1; première = 1; seconde = 2; vingt-deuxième = 22",
        ),
        (
            "it-IT",
            "centoventitré = 123; uno = 1; una = 1; due virgola cinque = 2.5",
            "terzo = 3; seconda = 2; secondo = 2",
        ),
        ("nl-NL", "vierentachtig = 84; één = 1; tweeëntwintig = 22; min drie = -3", "eerste = 1; derde = 3"),
        ("pt-BR", "duzentos e trinta e um = 231; duas = 2; uma = 1", "terceiro = 3; segunda = 2"),
    ] {
        converts(locale, "NUMBER", numbers);
        converts(locale, "Ordinal", ordinals);
    }
}

#[test]
fn english_dates_follow_the_devices_clock() {
    converts("en-US", "DATE", "today = 2026-03-04; the day after tomorrow = 2026-03-06; yesterday = 2026-03-03;
        wednesday = 2026-03-04; next wednesday = 2026-03-11; on monday = 2026-03-09; last friday = 2026-02-27;
        march first = 2027-03-01; March 21st, 2026 = 2026-03-21; the fourth of july = 2026-07-04;
        friday the sixth of march = 2026-03-06; may twenty one twenty twenty seven = 2027-05-21; the second = 2026-04-02;
        february 29 = 2028-02-29; february 30 = !; 3/5/2026 = 2026-03-05; New Year's Eve = 2026-12-31;
        in three days = 2026-03-07; two weeks ago = 2026-02-18; a month from now = 2026-04-04; in two hours = !;
        this week = 2026-W10; next weekend = 2026-W11-WE; next month = 2026-04; january = 2027-01; last year = 2025;
        march twenty twenty = 2020-03; nineteen eighty four = 1984; this decade = 202X; next winter = 2026-WI;
        last summer = 2025-SU; this spring = 2026-SP; 2026-13-01 = !; 5 = !; week = !");
    converts("en-GB", "DATE", "3/5/2026 = 2026-05-03");
}

#[test]
fn german_dates() {
    converts(
        "de-DE",
        "DATE",
        "morgen = 2026-03-05; übermorgen = 2026-03-06; nächsten Montag = 2026-03-09;
        am dritten Oktober = 2026-10-03; 1. Mai 2027 = 2027-05-01; 24.12.2026 = 2026-12-24; vor drei Tagen = 2026-03-01;
        in einer Woche = 2026-03-11; nächste Woche = 2026-W11; am Wochenende = 2026-W10-WE; im Dezember = 2026-12;
        neunzehnhundertvierundachtzig = 1984",
    );
}

#[test]
fn english_times() {
    converts(
        "en-US",
        "TIME",
        "seven = 07:00; seven thirty p.m. = 19:30; 7:05pm = 19:05; six oh five = 06:05; noon = 12:00;
        twelve am = 00:00; twelve pm = 12:00; quarter to twelve pm = 11:45; ten past nine in the evening = 21:10;
        five o'clock = 05:00; five to midnight = 23:55; two at night = 02:00; this evening = EV; now = 22:15;
        in two hours = 00:15; 25:00 = !; seven sixty = !; thirteen am = !",
    );
}

#[test]
fn german_times() {
    converts(
        "de-DE",
        "TIME",
        "sieben Uhr dreißig = 07:30; um ein Uhr = 01:00; halb acht abends = 19:30; viertel vor neun = 08:45;
        fünf vor halb drei = 02:25; 18.45 Uhr = 18:45; acht Uhr fünf = 08:05; halb eins mittags = 12:30; abends = EV;
        mittags = 12:00; Mitternacht = 00:00",
    );
}

#[test]
fn durations() {
    converts(
        "en-US",
        "DURATION",
        "ten minutes = PT10M; ninety minutes = PT90M; half an hour = PT30M; one second = PT1S;
        an hour and a half = PT1H30M; two and a half days = P2DT12H; 1.1 hours = PT1H6M; eight weeks = P8W;
        two years three hours and ten minutes = P2YT3H10M; three quarters of an hour = PT45M; minutes = !;
        five minutes and = !; minus two days = !",
    );
    converts(
        "de-DE",
        "DURATION",
        "zehn Minuten = PT10M; eine halbe Stunde = PT30M; anderthalb Stunden = PT1H30M;
        zweieinhalb Tage = P2DT12H; eine Viertelstunde = PT15M; eine Stunde und fünf Sekunden = PT1H5S",
    );
}

#[test]
fn every_locale_takes_alexas_formats_as_typed() {
    for slot_type in CONVERTED {
        let (model, none) = (model_with(slot_type), DynamicEntities::default());
        let examples = model.slot_examples(&format!("AMAZON.{slot_type}"), &none);
        let table: Vec<String> = examples.map(|value| format!("{value} = {value}")).collect();
        Locale::all().for_each(|locale| converts(locale.as_str(), slot_type, &table.join(";")));
    }
}
