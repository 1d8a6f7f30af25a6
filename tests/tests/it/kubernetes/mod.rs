//! The Kubernetes step, against a real API server and both versions of Helm. kubectl is the witness.

mod aws_auth;
mod destroy;
mod efa;
mod handles;
mod lock;
mod moves;
mod objects;
mod offline;
mod releases;
mod secrets;

use std::process::Command;
use std::sync::{LazyLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use eksynth::prelude::*;
use eksynth_tests::{Emulator, Outcome, Project, root, tool};
use serde_json::{Value, json};

use crate::deploy::Says;

const ADMIN: &str = "arn:aws:iam::000000000000:role/Admin";

/// Started once, as that takes seconds. It has the cluster `shared`, which is in no stack.
static EMULATOR: LazyLock<Emulator> = LazyLock::new(|| {
    let emulator = Emulator::with_kubernetes();
    let project = Project::new().endpoint(emulator.endpoint());
    let call = |service: &str, action: &str, arguments: Value| {
        let mut python = project.command(tool("python"));
        python.arg(root().join("tests/scripts/call_aws.py"));
        Outcome::of(python.args(["us-west-2", service, action, &arguments.to_string()])).success();
    };
    let all = json!({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}]});
    let policy =
        json!({"RoleName": "Admin", "PolicyName": "All", "PolicyDocument": all.to_string()});
    call("iam", "put_role_policy", policy);
    call(
        "eks",
        "create_cluster",
        json!({"name": "shared", "roleArn": ADMIN, "resourcesVpcConfig": {}}),
    );
    emulator
});

/// Tests keep to names of their own, but one that clears the cluster must have it to itself.
static TURNS: RwLock<()> = RwLock::new(());

fn beside_others() -> RwLockReadGuard<'static, ()> {
    TURNS.read().unwrap_or_else(PoisonError::into_inner)
}

fn alone() -> RwLockWriteGuard<'static, ()> {
    TURNS.write().unwrap_or_else(PoisonError::into_inner)
}

/// A project with one stack, and a small chart in `./chart`.
struct Bench {
    project: Project,
    stack: &'static str,
}

impl Bench {
    fn new(stack: &'static str, helm: u32) -> Self {
        let project = Project::new().endpoint(EMULATOR.endpoint()).helm(helm);
        write_chart(&project);
        Self { project, stack }
    }

    /// Makes the stack add these settings to the cluster `shared`.
    fn set(&self, settings: &str) {
        self.set_cluster(&format!(
            "name: shared, existing: {{}}, resources: {{Topic: {{Type: AWS::SNS::Topic}}}}, {settings}"
        ));
    }

    fn set_cluster(&self, settings: &str) {
        let stack = self.stack;
        let config = format!(
            "region: us-west-2\nclusters: {{{stack}: {{assumeRoleArn: '{ADMIN}', {settings}}}}}\n"
        );
        self.project.write("eksynth.yaml", config);
    }

    /// Writes the assembly of a program that fills the stack.
    fn synth(&self, folder: &str, fill: impl FnOnce(&mut Scope<'_>)) {
        let mut app = App::new();
        let mut stack = app.region("us-west-2").stack(self.stack);
        stack.settings().assume_role_arn(ADMIN);
        stack.add("Topic", topic(folder));
        fill(&mut stack);
        eksynth::synth(app).unwrap().write(self.project.path(folder)).unwrap();
    }

    fn run(&self, line: &str) -> Outcome {
        self.project.run(&line.split(' ').collect::<Vec<_>>())
    }

    fn kubectl_command(&self, line: &str) -> Command {
        let mut kubectl = self.project.command(tool("kubectl"));
        kubectl.env("KUBECONFIG", EMULATOR.kubeconfig()).args(line.split(' '));
        kubectl
    }

    #[track_caller]
    fn kubectl(&self, line: &str) -> String {
        Outcome::of(&mut self.kubectl_command(line)).success().stdout
    }

    /// Makes objects as somebody else would.
    #[track_caller]
    fn create(&self, yaml: &str) {
        self.project.write("theirs.yaml", yaml);
        self.kubectl("create -f theirs.yaml");
    }

    /// `null` if there is none.
    #[track_caller]
    fn get(&self, what: &str) -> Value {
        let printed = self.kubectl(&format!("get --ignore-not-found -o json {what}"));
        serde_json::from_str(&printed).unwrap_or_default()
    }

    /// The status of each revision of a release, the first first.
    fn revisions(&self, release: &str) -> Vec<String> {
        let secrets = self.get(&format!("secrets -A -l owner=helm,name={release}"));
        let secrets = secrets["items"].as_array().into_iter().flatten();
        secrets.map(|it| it["metadata"]["labels"]["status"].as_str().unwrap().into()).collect()
    }
}

/// The emulator skips an update that changes only outputs, so each version of a stack has its own.
fn topic(version: &str) -> CfnResourceProps {
    CfnResourceProps::new("AWS::SNS::Topic").property("DisplayName", version)
}

fn auto_mode_cluster() -> ClusterProps {
    ClusterProps::builder().version("1.36").admins(["role/Admin"]).auto_mode(true).build()
}

fn config_map(name: &str, value: &str) -> ManifestProps {
    let object = object! {
        "apiVersion" => "v1",
        "kind" => "ConfigMap",
        "metadata" => object! { "name" => name },
        "data" => object! { "value" => value },
    };
    ManifestProps::builder().objects([object]).build()
}

/// With no node, its DaemonSet is ready at once, and the Deployment of `stuck` never is.
fn write_chart(project: &Project) {
    let chart = "apiVersion: v2\nname: aws-efa-k8s-device-plugin\nversion: 0.1.0\n";
    project.write("chart/Chart.yaml", chart);
    project.write("chart/values.schema.json", r#"{"properties": {"size": {"type": "number"}}}"#);
    project.write(
        "chart/templates/all.yaml",
        r#"
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
data: {values: {{ toJson .Values | quote }}}
{{- range compact (list "DaemonSet" (and .Values.stuck "Deployment")) }}
---
apiVersion: apps/v1
kind: {{ . }}
metadata: {name: {{ $.Release.Name }}}
spec:
  selector: {matchLabels: {app: {{ $.Release.Name }}}}
  template:
    metadata: {labels: {app: {{ $.Release.Name }}}}
    spec:
      tolerations: {{ toJson $.Values.tolerations }}
      containers: [{name: main, image: none}]
{{- end }}
{{- if .Values.ingress }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: {{ .Release.Name }}}
spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}
{{- end }}
"#,
    );
}

#[test]
#[ignore = "needs an API server; run `cargo xtask test`"]
fn kubectl_signs_in_with_eksynth_and_without_the_aws_cli() {
    let _turn = beside_others();
    let bench = Bench::new("signing", 4);
    bench.set_cluster("version: '1.36', admins: [role/Admin], autoMode: true");
    bench.run("token").exits(1).says(&["is not deployed"]);
    bench.run("deploy --yes").success();

    let credential: Value = serde_json::from_str(&bench.run("token").success().stdout).unwrap();
    let token = credential["status"]["token"].as_str().unwrap();
    assert!(bench.kubectl(&format!("--token {token} auth whoami")).contains("system:masters"));

    bench.run("kubeconfig --merge").success();
    bench.run("kubeconfig --merge --exec eksynth").success();
    let mut kubectl = bench.project.command(tool("kubectl"));
    kubectl.env("PATH", eksynth_tests::binary().parent().unwrap()).args(["get", "namespaces"]);
    assert!(Outcome::of(&mut kubectl).success().stdout.contains("kube-system"));
    bench.run("destroy --yes --no-kubernetes").success();
}
