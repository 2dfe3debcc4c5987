//! "Did you mean" for names that users type.

/// The candidate that `typed` most likely stands for, if one is close.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Nothing this long is a typo of a name, and the distance is quadratic.
    if typed.len() > 200 {
        return None;
    }
    let typed = typed.to_lowercase();
    let allowed = (typed.chars().count() / 3).max(1);
    candidates
        .into_iter()
        .map(|candidate| {
            let lower = candidate.to_lowercase();
            let distance = strsim::osa_distance(&typed, &lower);
            let abbreviated = typed.len() >= 3 && lower.contains(&typed);
            (distance, abbreviated, candidate)
        })
        .filter(|&(distance, abbreviated, _)| distance <= allowed || abbreviated)
        .min_by_key(|&(distance, ..)| distance)
        .map(|(.., candidate)| candidate)
}

/// A hint that names the nearest candidate, or else lists the first few.
pub fn hint<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str> + Clone) -> String {
    const LISTED: usize = 16;
    if let Some(name) = nearest(typed, candidates.clone()) {
        return format!("did you mean `{name}`?");
    }
    let mut names: Vec<String> = candidates.into_iter().take(LISTED + 1).map(|name| format!("`{name}`")).collect();
    if let Some(extra) = names.get_mut(LISTED) {
        *extra = "…".into();
    }
    match names.as_slice() {
        [] => "there is none to choose from".into(),
        [only] => format!("expected {only}"),
        _ => format!("expected one of {}", names.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typo_finds_its_name_and_a_stranger_does_not() {
        let names = ["says", "saysLike", "shouldEndSession"];
        assert_eq!(nearest("sayslike", names), Some("saysLike"));
        assert_eq!(nearest("syas", names), Some("says"));
        assert_eq!(nearest("endSession", names), Some("shouldEndSession"));
        assert_eq!(nearest("banana", names), None);
    }
}
