//! Users' text stays text.

use eksynth_config::OnLoss;
use eksynth_core::{Json, json};
use eksynth_document::Document;
use proptest::prelude::*;

use super::*;

fn result_of(text: &str) -> Json {
    let yaml = converted(text, OnLoss::Warn).yaml;
    Document::read("eksynth.yaml", yaml.as_bytes()).unwrap().to_json()["clusters"]["demo"].clone()
}

#[test]
fn labels_keep_their_spelling_and_settings_have_the_types_that_eksctl_sees() {
    let cluster = result_of(&format!(
        "{START}nodeGroups:
  - name: 007
    privateNetworking: yes
    labels: {{a: 1.30, b: 012, c: on, d: true, e: }}
    kubeletExtraConfig: {{a: 1.5, b: '5', c: on, d: 'on', e: }}"
    ));
    let group = &cluster["nodeGroups"]["007"];
    assert!(group["subnetType"].is_null());
    assert_eq!(group["labels"], json!({"a": "1.30", "b": "012", "c": "on", "d": "true", "e": ""}));
    assert_eq!(
        group["kubeletConfig"].to_string(),
        r#"{"a":1.5,"b":"5","c":true,"d":"on","e":null}"#
    );
}

#[test]
fn a_lost_key_cannot_break_out_of_its_comment() {
    let cluster = result_of(&format!("{START}\"a\\nbases: x\\r\\u2028b\": 1"));
    assert_eq!(cluster, result_of(START));
}

proptest! {
    #[test]
    fn any_text_arrives_unchanged(text in "[a-c0-9 \n\t:,#'\"\\\\{}\\[\\]|>&*!$?é\u{85}-]{1,12}", padding in 0..3_usize) {
        let text = text + &"x".repeat(padding * 600);
        let quoted = Json::from(text.as_str());
        let group = format!("{{name: a, preBootstrapCommands: [{quoted}], labels: {{? {quoted} : {quoted}}}}}");
        let cluster = result_of(&format!("{START}nodeGroups: [{}]", group.replace('\u{85}', "\\u0085")));
        prop_assert_eq!(&cluster["nodeGroups"]["a"]["preBootstrapCommands"][0], &quoted);
        prop_assert_eq!(&cluster["nodeGroups"]["a"]["labels"], &Json::single(text.as_str(), quoted));
    }
}
