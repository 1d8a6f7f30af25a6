mod fargate;
mod keys;
mod managed;
mod self_managed;

use eksynth_core::{App, Json, Scope, Template};

use crate::testing::{only_template, properties, template};
use crate::{Cluster, ClusterProps};

const MANAGED: &str = "managedNodeGroups";
const SELF_MANAGED: &str = "nodeGroups";

/// A cluster with the further keys `rest`, and one entry `g` of `collection` with `keys`.
fn cluster_with(rest: &str, collection: &str, keys: &str) -> String {
    format!("version: '1.36'\n{rest}\n{collection}: {{g: {{{keys}}}}}")
}

fn managed(keys: &str) -> Template {
    template(&cluster_with("", MANAGED, keys))
}

fn self_managed(keys: &str) -> Template {
    template(&cluster_with("", SELF_MANAGED, keys))
}

/// The stack `demo`, after `build` has added to its cluster.
fn program(build: impl FnOnce(&mut Scope<'_>, Cluster)) -> Template {
    let mut app = App::new();
    let mut stack = app.region("us-west-2").stack("demo");
    let cluster = stack.add("Cluster", ClusterProps::builder().version("1.36").build());
    build(&mut stack, cluster);
    only_template(app.render())
}

fn launch_data<'a>(template: &'a Template, group: &str) -> &'a Json {
    &properties(template, &format!("{group}/LaunchTemplate"))["LaunchTemplateData"]
}

/// A group's user data, with the JSON of each reference in its place.
fn user_data(template: &Template, group: &str) -> String {
    let text = &launch_data(template, group)["UserData"]["Fn::Base64"];
    let piece = |piece: &Json| piece.as_str().map_or_else(|| piece.to_string(), String::from);
    match text.get("Fn::Join") {
        Some(join) => join[1].items().iter().map(piece).collect(),
        None => piece(text),
    }
}

/// A list of `Key` and `Value` as one object.
fn tag_map(tags: &Json) -> Json {
    let entries =
        tags.items().iter().map(|tag| (tag["Key"].as_str().unwrap(), tag["Value"].clone()));
    Json::Object(entries.collect())
}
