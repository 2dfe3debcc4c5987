//! Workflow commands, which GitHub Actions shows beside the line of a case file.

use super::text::inert;
use crate::source::Place;

pub fn is_wanted() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// One line.
pub fn error(title: &str, message: &str, place: Option<&Place>) -> String {
    let data = |text: &str| Vec::from_iter(text.lines().map(|line| inert(line).replace('%', "%25"))).join("%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let at = place.map(|place| {
        format!("file={},line={},col={},", property(&from_workspace(place)), place.line(), place.column())
    });
    format!("::error {}title={}::{}\n", at.unwrap_or_default(), property(title), data(message))
}

/// GitHub looks for the file from the repository's root, whatever the step's folder is.
fn from_workspace(place: &Place) -> String {
    let path = &place.source.path;
    let below = || {
        Some(
            path.canonicalize()
                .ok()?
                .strip_prefix(std::fs::canonicalize(std::env::var_os("GITHUB_WORKSPACE")?).ok()?)
                .ok()?
                .to_owned(),
        )
    };
    below().as_ref().unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
