//! A group's sizes.

use schemars::JsonSchema;
use serde::Deserialize;

/// How many nodes a group has. Sizes that are left out are fitted to those given.
#[derive(Debug, Clone, Copy, Default, bon::Builder, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct ScalingConfig {
    /// The fewest nodes. Default: 1, or the desired size if that is less.
    min_size: Option<u32>,
    /// The number of nodes. Default: `minSize` if given, or else 2, within `maxSize`.
    desired_size: Option<u32>,
    /// The most nodes. Default: 2, or the desired size if that is more.
    max_size: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Sizes {
    pub min: u32,
    pub desired: u32,
    pub max: u32,
    /// Whether something other than a deploy owns the desired size.
    pub is_autoscaled: bool,
}

impl ScalingConfig {
    /// Between `min_size` and `max_size` nodes, as an autoscaler decides.
    pub fn between(min_size: u32, max_size: u32) -> Self {
        Self { min_size: Some(min_size), desired_size: None, max_size: Some(max_size) }
    }

    pub(super) fn given_desired_size(self) -> Option<u32> {
        self.desired_size
    }

    pub(super) fn sizes(self, ignore_scaling_changes: Option<bool>) -> Sizes {
        let Self { min_size, desired_size, max_size } = self;
        let desired = desired_size.or(min_size).unwrap_or(max_size.unwrap_or(2).min(2));
        let min = min_size.unwrap_or(desired.min(1));
        let has_only_bounds = desired_size.is_none() && min_size.or(max_size).is_some();
        Sizes {
            min,
            desired,
            max: max_size.unwrap_or(desired.max(min).max(2)),
            is_autoscaled: ignore_scaling_changes.unwrap_or(has_only_bounds),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn missing_sizes_are_fitted_to_those_given() {
        for (given, (min, desired, max, is_autoscaled)) in [
            ([None, None, None], (1, 2, 2, false)),
            ([Some(0), None, None], (0, 0, 2, true)),
            ([Some(5), None, None], (5, 5, 5, true)),
            ([None, Some(0), None], (0, 0, 2, false)),
            ([None, Some(7), None], (1, 7, 7, false)),
            ([None, None, Some(1)], (1, 1, 1, true)),
            ([None, None, Some(9)], (1, 2, 9, true)),
            ([Some(3), None, Some(9)], (3, 3, 9, true)),
            ([Some(4), Some(2), Some(1)], (4, 2, 1, false)),
        ] {
            let [min_size, desired_size, max_size] = given;
            let sizes = ScalingConfig { min_size, desired_size, max_size }.sizes(None);
            assert_eq!(sizes, Sizes { min, desired, max, is_autoscaled }, "{given:?}");
        }
    }
}
