//! The read-only files that a skill sees, and the runtime's own.

use super::tree::Entry;
use super::value::{self, Answer, Arguments, Refusal, nothing, one};
use crate::host::state::State;

/// Paths are absolute, with no `.` or `..`. For one that leads to nothing, there is no result.
pub fn call(state: &mut State, function: &str, arguments: &Arguments) -> Answer {
    let (tree, path) = (&state.node.function()?.tree, arguments.text(0)?);
    let real = tree.real_path(path);
    if function == "read" || real.is_none() {
        refuse_withheld(state, real.as_deref().unwrap_or(path))?;
    }
    let Some(real) = real else { return nothing() };
    match function {
        // The kind and the size. With a second argument, a link is not followed.
        "stat" => match if arguments.flag(1) { tree.last_entry(path) } else { tree.entry(&real) } {
            Some(Entry::File(size)) => Ok(vec!["file".into(), size.into()]),
            Some(Entry::Folder) => Ok(vec!["folder".into(), 4096_usize.into()]),
            Some(Entry::Link(target)) => Ok(vec!["link".into(), target.len().into()]),
            None => nothing(),
        },
        "read" => one(tree.read(&real).map(Vec::from)),
        "list" => one(value::json(&tree.list(&real))),
        "realPath" => one(real),
        _ => Err(Refusal::unknown(function)),
    }
}

pub fn refuse_withheld(state: &State, path: &str) -> Result<(), Refusal> {
    if state.refuses_withheld(path) {
        return Err(Refusal::coded("Error", "EACCES", format!("EACCES: permission denied, open '{path}'")));
    }
    Ok(())
}

/// These names do not begin with `/`, so no skill sees the files.
pub fn runtime(state: &mut State, function: &str, arguments: &Arguments) -> Answer {
    let name = arguments.text(0)?;
    let content = match function {
        "text" => state.files.read(&format!("runtime:{name}")),
        "source" => state.files.read(name),
        _ => return Err(Refusal::unknown(function)),
    };
    one(content.map(|content| String::from_utf8_lossy(&content).into_owned()))
}
