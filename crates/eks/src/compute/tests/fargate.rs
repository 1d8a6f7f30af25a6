use eksynth_core::json;

use super::*;
use crate::testing::{comes_after, diagnostics, managed_policies};
use crate::{FargateProfileProps, FargateSelector};

#[test]
fn profiles_are_chained_by_name_whatever_the_order_of_calls() {
    let with = |names: [&str; 3]| {
        program(|stack, cluster| {
            for name in names {
                cluster.add_fargate_profile(
                    stack,
                    name,
                    FargateProfileProps::builder().selectors([name]).build(),
                );
            }
        })
    };
    let template = with(["c", "a", "b"]);
    assert_eq!(template, with(["a", "b", "c"]));
    assert!(comes_after(&template, "FargateProfiles/b", "FargateProfiles/a"));
    assert!(comes_after(&template, "FargateProfiles/c", "FargateProfiles/b"));
    assert!(!comes_after(&template, "FargateProfiles/a", "FargateProfiles/c"));
}

#[test]
fn a_profile_is_private_and_its_role_serves_only_this_cluster() {
    let template = program(|stack, cluster| {
        let selectors = [FargateSelector::new("z").label("a", "b"), FargateSelector::new("y")];
        cluster.add_fargate_profile(
            stack,
            "g",
            FargateProfileProps::builder().selectors(selectors).build(),
        );
    });
    let profile = properties(&template, "FargateProfiles/g");
    let selectors =
        json!([{"Namespace": "y"}, {"Namespace": "z", "Labels": [{"Key": "a", "Value": "b"}]}]);
    assert_eq!(profile["Selectors"], selectors);
    let subnets =
        profile["Subnets"].items().iter().map(|id| template.path_of(id["Ref"].as_str().unwrap()));
    assert_eq!(subnets.filter(|path| path.unwrap().contains("Private")).count(), 3);
    let role = "FargateProfiles/g/Role";
    assert_eq!(managed_policies(&template, role), ["AmazonEKSFargatePodExecutionRolePolicy"]);
    let trust = &properties(&template, role)["AssumeRolePolicyDocument"]["Statement"][0];
    assert_eq!(trust["Principal"]["Service"], "eks-fargate-pods.amazonaws.com");
    assert!(
        trust["Condition"]["ArnLike"]["aws:SourceArn"]
            .to_string()
            .contains(":fargateprofile/demo/*")
    );
}

#[test]
fn a_profile_needs_selectors_and_private_subnets() {
    assert_eq!(
        diagnostics(&cluster_with("", "fargateProfiles", "")),
        ["missing-setting /demo/fargateProfiles/g"]
    );
    let public = "vpc: {id: vpc-1, publicSubnets: [a, b], controlPlaneSubnets: [a, b]}";
    let found =
        diagnostics(&cluster_with(public, "fargateProfiles", "selectors: [{namespace: a}]"));
    assert!(found[0].starts_with("no-matching-subnet /demo/fargateProfiles/g"), "{found:?}");
}
