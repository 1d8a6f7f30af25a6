//! One cluster's entries in a kubeconfig.

use anyhow::{Context, Result};
use eksynth_core::{Json, Template, json};

use super::Outputs;

/// Who kubectl acts as, and what the entries are called.
#[derive(Debug, Default)]
pub struct Access {
    pub profile: Option<String>,
    /// An ARN, or `role/NAME` in the cluster's account.
    pub role: Option<String>,
    pub alias: Option<String>,
}

/// A cluster, a user and the context that joins them.
#[derive(Debug)]
pub struct Entry {
    /// The name of the context and of the user.
    pub name: String,
    pub cluster_arn: String,
    pub cluster: Json,
    pub user: Json,
    pub context: Json,
}

/// What the names of each cluster's outputs start with: nothing, for a stack's main cluster.
pub fn clusters(template: &Template) -> impl Iterator<Item = &str> {
    let outputs = template.section("Outputs");
    let prefixes = outputs.keys().filter_map(|name| name.strip_suffix("CertificateAuthorityData"));
    prefixes.filter(|prefix| outputs.contains_key(&format!("{prefix}ClusterEndpoint")))
}

impl Entry {
    /// Names are those that `aws eks update-kubeconfig` gives, so either tool updates the other's.
    pub fn from_outputs(outputs: &Outputs, prefix: &str, access: &Access) -> Result<Self> {
        let output = |name: &str| {
            let name = format!("{prefix}{name}");
            outputs.get(&name).with_context(|| format!("it has no output `{name}`"))
        };
        let arn = output("ClusterArn")?;
        let parts: Vec<_> = arn.split(':').collect();
        let ["arn", partition, "eks", region, account, _] = parts[..] else {
            anyhow::bail!("its output `ClusterArn` is no cluster's ARN: {arn}");
        };

        let mut args = vec!["--region", region, "eks", "get-token", "--output", "json"];
        args.extend(match output("LocalClusterId") {
            Ok(id) => ["--cluster-id", id],
            Err(_) => ["--cluster-name", output("ClusterName")?],
        });
        let role = access.role.as_ref().map(|role| match role.starts_with("role/") {
            true => format!("arn:{partition}:iam::{account}:{role}"),
            false => role.clone(),
        });
        args.extend(role.iter().flat_map(|role| ["--role-arn", role]));
        let mut exec = json!({
            "apiVersion": "client.authentication.k8s.io/v1beta1",
            "command": "aws",
            "args": args,
        });
        if let (Some(profile), Some(exec)) = (&access.profile, exec.as_object_mut()) {
            exec.insert("env", json!([{"name": "AWS_PROFILE", "value": profile}]));
        }

        let name = access.alias.as_ref().unwrap_or(arn);
        Ok(Self {
            name: name.clone(),
            cluster_arn: arn.clone(),
            cluster: json!({
                "server": output("ClusterEndpoint")?,
                "certificate-authority-data": output("CertificateAuthorityData")?,
            }),
            user: Json::single("exec", exec),
            context: json!({"cluster": arn, "user": name}),
        })
    }
}

#[cfg(test)]
pub(super) fn example(access: &Access) -> Entry {
    Entry::from_outputs(&example_outputs(), "", access).unwrap()
}

#[cfg(test)]
fn example_outputs() -> Outputs {
    let outputs = [
        ("ClusterArn", "arn:aws-cn:eks:cn-north-1:012345678901:cluster/on"),
        ("ClusterName", "on"),
        ("ClusterEndpoint", "https://example.com"),
        ("CertificateAuthorityData", "Q0E="),
    ];
    outputs.into_iter().map(|(name, value)| (name.into(), value.into())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_token_comes_from_the_clusters_region_with_the_profile_and_role() {
        let (profile, role) = (Some("prod".into()), Some("role/Admin".into()));
        let entry = example(&Access { profile, role, alias: None });
        let args: Vec<_> =
            entry.user["exec"]["args"].items().iter().flat_map(Json::as_str).collect();
        assert_eq!(
            args.join(" "),
            "--region cn-north-1 eks get-token --output json --cluster-name on \
             --role-arn arn:aws-cn:iam::012345678901:role/Admin"
        );
        assert_eq!(entry.user["exec"]["env"][0]["value"], "prod");
    }

    #[test]
    fn the_token_of_a_local_cluster_on_ebs_is_made_for_its_id() {
        let mut outputs = example_outputs();
        outputs.insert("LocalClusterId".into(), "1234-abcd".into());
        let entry = Entry::from_outputs(&outputs, "", &Access::default()).unwrap();
        assert_eq!(entry.user["exec"]["args"].items()[6..], ["--cluster-id", "1234-abcd"]);
    }

    #[test]
    fn a_missing_output_is_named() {
        let error = Entry::from_outputs(&Outputs::new(), "", &Access::default()).unwrap_err();
        assert_eq!(error.to_string(), "it has no output `ClusterArn`");
    }
}
