//! The sample scripts in the installed `botium-core` read as its own compiler reads them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use skill_sandbox::case::library::Library;
use skill_sandbox::formats::{Candidate, botium};
use skill_sandbox::source::Mistake;
use walkdir::WalkDir;

use super::ask_botium;
use crate::support::{Folder, repo};

/// Where we differ on purpose.
const DIFFERENT: [&str; 4] = [
    // Botium takes `# bot` for text, and we refuse it.
    "convos_invalidsender.convo.txt",
    // Botium reads `"me": "text"` as one line for each letter, and we as one line.
    "associate_utterances_by_index.json",
    // Botium rejects Markdown that is no script, such as the readme in this folder, and we pass over it.
    "samples/connectors/custom",
    "convos_precompiler_markdown_rasa.md",
];

fn samples() -> Vec<PathBuf> {
    let package = repo("tests/node_modules/botium-core");
    let walks = ["samples", "test"].map(|folder| WalkDir::new(package.join(folder)).sort_by_file_name());
    let endings = ["convo.txt", ".utterances.txt", ".scriptingmemory.txt", ".csv", ".xlsx", ".yml", ".json", ".md"];
    let is_script = |path: &PathBuf| {
        let name = path.file_name().unwrap().to_str().unwrap();
        endings.iter().any(|ending| name.ends_with(ending))
            && !["botium", "package", "README", "Readme"].iter().any(|other| name.starts_with(other))
    };
    walks.into_iter().flatten().map(|entry| entry.unwrap().into_path()).filter(is_script).collect()
}

/// Gives how many both accepted and how many both rejected.
fn compare(questions: &[Value], ours: impl Fn(&Path, &Value) -> Result<Value, Vec<Mistake>>) -> (usize, usize) {
    let (mut accepted, mut rejected, mut differences) = (0, 0, Vec::new());
    for (question, mut theirs) in questions.iter().zip(ask_botium(&Folder::new(&[]), questions)) {
        let path = question["path"].as_str().unwrap();
        if let Value::Array(convos) = &mut theirs {
            convos.sort_by_key(Value::to_string);
        }
        match ours(Path::new(path), &question["capabilities"]) {
            Ok(ours) if ours == theirs => accepted += 1,
            Err(_) if theirs.get("rejected").is_some() => rejected += 1,
            _ if DIFFERENT.iter().any(|ending| path.ends_with(ending)) => {}
            Ok(ours) => differences.push(format!("{question}\n  ours:   {ours}\n  theirs: {theirs}")),
            Err(mistakes) => differences.push(format!("{question}\n  we refuse it: {}", mistakes[0].message)),
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    println!("{accepted} accepted and {rejected} rejected alike, of {}", questions.len());
    (accepted, rejected)
}

fn is_skipped(path: &Path) -> bool {
    let name = path.file_name().unwrap().to_str().unwrap().to_lowercase();
    ["skip.", "skip-", "skip_"].iter().any(|start| name.starts_with(start))
}

fn compiled(path: &Path, capabilities: &Value) -> Result<Value, Vec<Mistake>> {
    let library = Library::default();
    let script = botium::compile(&Candidate::new(path, path, &library), capabilities.as_object().unwrap())?;
    Ok(json!(script))
}

#[test]
fn each_file_compiles_to_the_same_script_or_is_rejected_by_both() {
    let question = |path: &PathBuf| json!({ "ask": "compile", "path": path, "capabilities": {} });
    let (accepted, rejected) = compare(&Vec::from_iter(samples().iter().map(question)), compiled);
    assert!(accepted > 350 && rejected > 5, "{accepted} and {rejected}");
}

#[test]
fn tables_compile_alike_under_their_options() {
    let options = [
        ("convo.csv", "convos_", json!({})),
        ("convo.csv", "convos_", json!({ "SCRIPTING_CSV_SKIP_HEADER": false })),
        (
            "convo.csv",
            "convos_column",
            json!({ "SCRIPTING_CSV_QA_COLUMN_QUESTION": 1, "SCRIPTING_CSV_QA_COLUMN_ANSWER": 0 }),
        ),
        (
            "convo.csv",
            "convos_sender",
            json!({ "SCRIPTING_CSV_MULTIROW_COLUMN_CONVERSATION_ID": "conversationId", "SCRIPTING_CSV_MULTIROW_COLUMN_SENDER": "sender", "SCRIPTING_CSV_MULTIROW_COLUMN_TEXT": "text" }),
        ),
        ("utterance.csv", "utterances_single", json!({})),
        ("utterance.csv", "utterances_multicolumn5", json!({ "SCRIPTING_CSV_LEGACY_MODE_OFF": true })),
        (
            "utterance.csv",
            "utterances_liveperson",
            json!({ "SCRIPTING_CSV_LEGACY_MODE_OFF": true, "SCRIPTING_CSV_UTTERANCE_STARTROW_HEADER": "SampleSentences", "SCRIPTING_CSV_UTTERANCE_STOP_ON_EMPTY": true }),
        ),
        ("xlsx", "convos_", json!({ "SCRIPTING_XLSX_HASHEADERS": false })),
        (
            "xlsx",
            "convos_",
            json!({ "SCRIPTING_XLSX_STARTROW": 2, "SCRIPTING_XLSX_STARTCOL": "A", "SCRIPTING_XLSX_HASNAMECOL": true }),
        ),
        ("xlsx", "convos_", json!({ "SCRIPTING_XLSX_MODE": "QUESTION_ANSWER", "SCRIPTING_XLSX_SHEETNAMES": "*" })),
    ];
    // Botium picks a reader by a name's ending, which its own tests leave off.
    let (copies, mut questions) = (Folder::new(&[]), Vec::new());
    for path in samples() {
        let name = path.file_name().unwrap().to_str().unwrap();
        let fits = |ending: &str, start| name.starts_with(start) && ending.ends_with(name.rsplit('.').next().unwrap());
        for (ending, _, capabilities) in options.iter().filter(|(ending, start, _)| fits(ending, *start)) {
            let copy = format!("{name}.{ending}");
            copies.write(&copy, std::fs::read(&path).unwrap());
            questions.push(json!({ "ask": "compile", "path": copies.path(&copy), "capabilities": capabilities }));
        }
    }
    let (accepted, rejected) = compare(&questions, compiled);
    assert!(accepted > 80 && rejected > 5, "{accepted} and {rejected}");
}

#[test]
fn each_folder_expands_to_the_same_convos_or_is_rejected_by_both() {
    let samples = samples();
    let folders = BTreeSet::from_iter(samples.iter().map(|path| path.parent().unwrap()));
    let modes = [
        json!({}),
        json!({ "SCRIPTING_ENABLE_MEMORY": true, "SCRIPTING_UTTEXPANSION_MODE": "first" }),
        json!({
            "SCRIPTING_ENABLE_MEMORY": true,
            "SCRIPTING_MEMORYEXPANSION_KEEP_ORIG": true,
            "SCRIPTING_UTTEXPANSION_MODE": "index",
            "SCRIPTING_UTTEXPANSION_NAMING_MODE": "utterance",
        }),
    ];
    // Their `MEDIA` inputs, which no skill can take, name files and addresses that Botium would look at.
    let has_media = |folder: &Path| {
        let sends_media = |path: &PathBuf| std::fs::read_to_string(path).is_ok_and(|text| text.contains("MEDIA"));
        samples.iter().any(|path| path.starts_with(folder) && sends_media(path))
    };
    let folders = folders.into_iter().filter(|folder| !has_media(folder));
    let questions = folders
        .flat_map(|path| modes.iter().map(move |mode| json!({ "ask": "expand", "path": path, "capabilities": mode })));
    let (accepted, rejected) = compare(&Vec::from_iter(questions), |folder, capabilities| {
        let (library, mut convos) = (Library::default(), Vec::new());
        let is_read = |path: &&PathBuf| path.starts_with(folder) && !is_skipped(path);
        for path in samples.iter().filter(is_read) {
            let expanded = botium::expand(&Candidate::new(path, folder, &library), capabilities.as_object().unwrap())?;
            convos.extend(expanded.iter().map(|convo| json!(convo)));
        }
        convos.sort_by_key(Value::to_string);
        Ok(convos.into())
    });
    assert!(accepted > 100 && rejected > 20, "{accepted} and {rejected}");
}
