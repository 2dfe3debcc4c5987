use skill_sandbox::alexa::ssml::{audio_clips, check};
use skill_sandbox::locale::Locale;

/// Each row is the flawed SSML, the text under the caret, part of the message, and a near miss.
#[track_caller]
fn flags(certain: bool, table: &[[&str; 4]]) {
    for [flawed, culprit, message, near_miss] in table {
        let ssml = format!("<speak>Grüße,\n世界 {flawed}</speak>");
        let flaws = check(&ssml, Locale::default());
        let [flaw] = &flaws[..] else { panic!("{flawed}: {flaws:?}") };
        assert_eq!((flaw.certain, &ssml[flaw.at.clone()]), (certain, *culprit), "{flawed}: {flaw:?}");
        assert!(flaw.message.contains(message), "{flawed}: {flaw:?}");
        assert_eq!(check(&format!("<speak>{near_miss}</speak>"), Locale::default()), [], "{near_miss}");
    }
}

#[test]
fn malformed_xml_is_rejected() {
    flags(
        true,
        &[
            ["salt &amp; fish & chips", "&", "bare `&`", "fish &amp; chips &#38; <![CDATA[&]]>"],
            ["AT&T", "&", "bare `&`", "AT&amp;T"],
            ["<audio src='https://a.test/?a&b=1'/>", "&", "bare `&`", "<audio src='https://a.test/?a&amp;b=1'/>"],
            ["a&nbsp;b", "&nbsp;", "not an XML entity", "a&apos;b"],
            ["1 < 2", "<", "bare `<`", "2 > 1"],
            ["<break time='1s'>", "</speak>", "`<break>` is open", "<break time='1s'></break>"],
            ["<break time=1s/>", "1", "not well-formed", "<break/>"],
            ["<google:style/>", "google", "unknown prefix", "<amazon:effect name='whispered'>a</amazon:effect>"],
        ],
    );
}

#[test]
fn unknown_tags_and_bad_values_are_rejected() {
    flags(
        true,
        &[
            ["<braek/>", "braek", "did you mean `break`?", "<p><s>a</s></p><mark name='m'/>"],
            [
                "<audio src='http://a.test/a.mp3'/>",
                "http://a.test/a.mp3",
                "https://",
                "<audio src='soundbank://soundlibrary/a'/>",
            ],
            ["<audio/>", "audio", "needs the attribute `src`", "<emphasis>a</emphasis>"],
            ["<audio src=''/>", "src=''", "https://", "<sub alias=''>a</sub>"],
            ["<break time='11s'/>", "11s", "at most 10 seconds", "<break time='10000ms'/><break time='.5s'/>"],
            ["<break time='2'/>", "2", "`2s`", "<break strength='x-weak'/>"],
            ["<prosody rate='19%'>a</prosody>", "19%", "`20%`", "<prosody rate='20%'>a</prosody>"],
            ["<prosody pitch='deep'>a</prosody>", "deep", "`x-low`", "<prosody pitch='-33.3%'>a</prosody>"],
            ["<prosody volume='11'>a</prosody>", "11", "`loud`", "<prosody volume='+4.08dB'>a</prosody>"],
            [
                "<say-as interpret-as='money'>1</say-as>",
                "money",
                "`cardinal`",
                "<say-as interpret-as='date' format='md'>1</say-as>",
            ],
            ["<w role='verb'>a</w>", "verb", "`amazon:VB`", "<w role='ivona:VBD'>read</w>"],
            [
                "<lang xml:lang='French'>a</lang>",
                "French",
                "`fr-FR`",
                "<voice name='Celine'><lang xml:lang='fr-FR'>a</lang></voice>",
            ],
            ["<phoneme alphabet='ipa'>a</phoneme>", "phoneme", "`ph`", "<phoneme alphabet='ipa' ph='ə'>a</phoneme>"],
            [
                "<amazon:emotion name='excited'/>",
                "amazon:emotion",
                "`intensity`",
                "<amazon:emotion name='excited' intensity='low'/>",
            ],
            ["<alexa:name type='last' personId='p'/>", "last", "`first`", "<alexa:name type='first' personId='p'/>"],
        ],
    );
}

#[test]
fn what_alexa_may_tolerate_is_only_doubtful() {
    flags(
        false,
        &[
            ["<break tim='1s'/>", "tim", "did you mean `time`?", "<break time='1s'/>"],
            [
                "<emphasis level='Strong'>a</emphasis>",
                "Strong",
                "not a documented",
                "<emphasis level='strong'>a</emphasis>",
            ],
            ["<prosody pitch='+60%'>a</prosody>", "+60%", "`+50%`", "<prosody pitch='+50%'>a</prosody>"],
            ["<amazon:domain name='fun'/>", "amazon:domain", "only in ja-JP", "<amazon:domain name='news'/>"],
            ["<amazon:breath/>", "amazon:breath", "Polly", "<!-- <amazon:breath/> -->"],
            ["<speak>a</speak>", "speak", "nested", "a"],
        ],
    );
}

#[test]
fn speak_is_the_only_root() {
    let certain = |ssml| check(ssml, Locale::default()).iter().filter(|flaw| flaw.certain).count();
    for ssml in
        ["", "hello", "<p>a</p>", "<speak>a", "<speak>a</speak> b", "<speak/><speak/>", "</speak>", "<speak", "é<"]
    {
        assert_eq!(certain(ssml), 1, "{ssml}");
    }
    for ssml in
        ["<speak/>", " <speak>a</speak>\n", "<?xml version='1.0'?><speak xmlns='http://www.w3.org/2001/10/synthesis'/>"]
    {
        assert_eq!(certain(ssml), 0, "{ssml}");
    }
}

#[test]
fn every_caret_lies_within_the_text() {
    let whole = "<?xml?><speak>é &amp; <amazon:effect name=\"whispered\">世\n<!--界--></amazon:effect></speak>";
    let cuts: Vec<usize> = whole.char_indices().map(|(at, _)| at).collect();
    for (start, end) in cuts.iter().flat_map(|&start| cuts.iter().map(move |&end| (start, end))) {
        let ssml = format!("{}{}", &whole[..start], &whole[end..]);
        for flaw in check(&ssml, Locale::default()) {
            assert!(ssml.get(flaw.at.clone()).is_some_and(|text| !text.is_empty()), "{ssml}: {flaw:?}");
        }
    }
}

#[test]
fn audio_clips_are_counted_at_any_depth() {
    assert_eq!(audio_clips("<speak><audio src='a'/><p><audio src='b'/></p><!-- <audio/> --></speak>"), 2);
}
