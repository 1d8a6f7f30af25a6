use crate::rules::prelude::*;

code! {
    /// A launch template's metadata options keep its nodes from starting.
    ///
    /// A node reads its identity and credentials from the metadata service, so that must be on. Tags in
    /// the metadata must be off, because EC2 then refuses the `/` in Kubernetes's tag keys.
    pub static CODE = Error "instance-metadata-options";
}

pub fn check<'a>(cx: Cx<'a>, out: &mut Findings<'a>) {
    for group in cx.node_groups() {
        let [endpoint, tags] = ["HttpEndpoint", "InstanceMetadataTags"]
            .map(|key| group.launch_data.get("MetadataOptions").get(key));
        if endpoint.text() == Some("disabled") {
            out.add(endpoint, "the metadata service is off, so the nodes cannot join")
                .help("turn it on; a hop limit of 1 keeps pods away from it");
        }
        let has_slash = || {
            group.resource.get("Tags").items().any(|tag| {
                tag.get("Key").partial().is_some_and(|key| key.contains('/'))
                    && tag.get("PropagateAtLaunch").bool() == Some(true)
            })
        };
        if tags.text() == Some("enabled") && (group.is_managed() || has_slash()) {
            out.add(
                tags,
                "tags in the metadata cannot go with the tag `kubernetes.io/cluster/NAME`",
            )
            .help("set it to `disabled`");
        }
    }
}
