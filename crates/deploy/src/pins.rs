//! The look-ups behind `eksynth lock`.

use crate::stack::all_pages;
use crate::{Connection, Result};

impl Connection {
    /// The newest version of an add-on that runs on a Kubernetes version, if EKS has any.
    pub async fn newest_addon_version(
        &self,
        addon: &str,
        kubernetes_version: &str,
    ) -> Result<Option<String>> {
        let addons = all_pages(async |token| {
            let page = self.call("eks:DescribeAddonVersions", async |aws| {
                let request = aws_sdk_eks::Client::new(&aws.config).describe_addon_versions();
                let request = request.addon_name(addon).kubernetes_version(kubernetes_version);
                request.set_next_token(token.clone()).send().await
            });
            page.await.map(|page| (page.addons, page.next_token))
        });
        let addons = addons.await?;
        let versions = addons
            .iter()
            .filter(|found| found.addon_name() == Some(addon))
            .flat_map(|found| found.addon_versions())
            .filter(|version| {
                let fits = version.compatibilities();
                fits.is_empty()
                    || fits.iter().any(|fit| fit.cluster_version() == Some(kubernetes_version))
            })
            .filter_map(|version| version.addon_version());
        Ok(versions.max_by_key(|version| precedence(version)).map(Into::into))
    }

    /// The value of an SSM parameter, or `None` if there is no such parameter.
    pub async fn ssm_parameter(&self, name: &str) -> Result<Option<String>> {
        let answer = self.call("ssm:GetParameter", async |aws| {
            aws_sdk_ssm::Client::new(&aws.config).get_parameter().name(name).send().await
        });
        match answer.await {
            Ok(answer) => Ok(answer.parameter.and_then(|parameter| parameter.value)),
            Err(error) if error.has_code("ParameterNotFound") => Ok(None),
            Err(error) => Err(error),
        }
    }
}

/// EKS promises no order, and as text `v1.9.0` would come after `v1.10.0`. Any release comes
/// after any preview.
fn precedence(version: &str) -> (bool, Vec<u64>) {
    let preview = ["-alpha", "-beta", "-rc"].iter().any(|mark| version.contains(mark));
    let numbers = version.split(|c: char| !c.is_ascii_digit()).filter_map(|n| n.parse().ok());
    (!preview, numbers.collect())
}

#[cfg(test)]
mod tests {
    use super::precedence;

    #[test]
    fn versions_are_ordered_by_their_numbers_and_previews_come_first() {
        let ascending = [
            "v2.0.0-rc1-eksbuild.1",
            "v1.9.3-eksbuild.12",
            "v1.10.0-eksbuild.2",
            "v1.10.0-eksbuild.10",
        ];
        assert!(ascending.is_sorted_by_key(|version| precedence(version)));
    }
}
