use skill_sandbox::locale::Locale;

use super::*;

const BUILT_INS: &str = "Cancel Stop Help Yes No Repeat StartOver Next Previous Pause Resume LoopOn LoopOff ShuffleOn \
    ShuffleOff NavigateHome NavigateSettings More PageUp PageDown ScrollUp ScrollDown ScrollLeft ScrollRight Select \
    SendToPhone";

#[test]
fn every_locale_launches_asks_stops_and_exits() {
    for locale in Locale::all() {
        let [name, sample, launch, one_shot, stop, exit] = match locale.language() {
            "en" => [
                "star guide",
                "show {n} stars",
                "Launch star guide",
                "tell star guide to show 3 stars",
                "Stop!",
                "quit",
            ],
            "de" => [
                "sternen führer",
                "zeige {n} sterne",
                "Starte Sternenführer",
                "öffne sternen führer und zeige drei Sterne",
                "Stopp",
                "beenden",
            ],
            "nl" => [
                "sterren gids",
                "toon {n} sterren",
                "sterren gids openen",
                "vraag sterren gids om toon drie sterren",
                "hou op",
                "afsluiten",
            ],
            "es" => [
                "guía estelar",
                "muestre {n} estrellas",
                "¡Abre guía estelar!",
                "pídele a guía estelar que muestre tres estrellas",
                "para",
                "salir",
            ],
            "fr" => [
                "étoile guide",
                "afficher {n} étoiles",
                "Lance l'Étoile guide",
                "demande à étoile guide d’afficher trois étoiles",
                "arrête",
                "quitter",
            ],
            "it" => [
                "guida stellare",
                "mostrare {n} stelle",
                "avvia guida stellare",
                "chiedi a guida stellare di mostrare tre stelle",
                "basta",
                "esci",
            ],
            "pt" => [
                "guia estelar",
                "mostrar {n} estrelas",
                "abra o guia estelar",
                "peça ao guia estelar para mostrar três estrelas",
                "pare",
                "sair",
            ],
            "ja" => [
                "星座ガイド",
                "星を {n} 個 見せて",
                "アレクサ、星座ガイドを起動して",
                "星座ガイドで星を３個見せて。",
                "ｽﾄｯﾌﾟ",
                "終了",
            ],
            "hi" => [
                "तारा गाइड",
                "{n} तारे दिखाओ",
                "तारा गाइड शुरू करो",
                "तारा गाइड से पूछो ३ तारे दिखाओ।",
                "बंद करो",
                "बाहर निकलो",
            ],
            "ar" => [
                "دليل النجوم",
                "أعرضي {n} نجوم",
                "اليكسا افتحي دليل النجوم",
                "اسألي دليل النجوم اعرضي ٣ نجوم",
                "توقّفي",
                "خروج",
            ],
            other => panic!("no phrases for {other}"),
        };
        let show = json!({ "name": "Show", "slots": [{ "name": "n", "type": "AMAZON.NUMBER" }], "samples": [sample] });
        let model = model_of(name, json!([show, { "name": "AMAZON.StopIntent" }]), json!([]));
        check(
            &model,
            &Device::new().idle(locale.as_str()),
            &[
                (launch, "Launch"),
                (&model.launch_phrase(locale).unwrap(), "Launch"),
                (one_shot, "Show n=3 (one-shot)"),
                (stop, "AMAZON.StopIntent"),
                (exit, "Exit"),
            ],
        );
    }
}

#[test]
fn every_built_in_intent_has_phrases_of_its_own_in_every_locale() {
    let intents = BUILT_INS.split(' ').map(|name| json!({ "name": format!("AMAZON.{name}Intent") }));
    let (model, device) = (model_of("x", intents.collect(), json!([])), Device::new());
    for locale in Locale::all() {
        for intent in model.intents() {
            let phrases: Vec<String> = model.intent_examples(intent, locale).collect();
            assert!(!phrases.is_empty(), "{locale} has no phrase for {}", intent.name);
            let table: Vec<_> = phrases.iter().map(|phrase| (phrase.as_str(), intent.name.as_str())).collect();
            check(&model, &device.in_session(locale.as_str()), &table);
        }
    }
}
