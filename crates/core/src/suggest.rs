/// Longer text is no slip of the finger, and comparing it would be slow.
const MAX_LENGTH: usize = 128;

/// The candidate that `typed` is most likely a misspelling of, if any is close.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if typed.len() > MAX_LENGTH {
        return None;
    }
    let typed = typed.to_lowercase();
    let tolerance = typed.len().div_ceil(3);
    let close = candidates.into_iter().filter_map(|candidate| {
        let lower = candidate.to_lowercase();
        let distance = strsim::osa_distance(&typed, &lower);
        let overlaps =
            typed.len().min(lower.len()) >= 4 && (lower.contains(&typed) || typed.contains(&lower));
        (distance <= tolerance || overlaps).then_some((distance, candidate))
    });
    close.min().map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn a_slip_gets_a_suggestion_and_a_stranger_does_not() {
        let keys = ["instanceTypes", "diskSize", "enabledClusterLogTypes"];
        assert_eq!(nearest("instancetype", keys), Some("instanceTypes"));
        assert_eq!(nearest("disk_size", keys), Some("diskSize"));
        assert_eq!(nearest("logTypes", keys), Some("enabledClusterLogTypes"));
        assert_eq!(nearest("colour", keys), None);
    }
}
