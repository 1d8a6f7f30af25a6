//! AWS's replies as they come over the wire. The client is connected to memory, not to a socket.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, LazyLock, Mutex};

use aws_config::retry::RetryConfig;
use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_credential_types::Credentials;
use aws_credential_types::provider::SharedCredentialsProvider;
use aws_smithy_runtime_api::client::http::{
    HttpConnector, HttpConnectorFuture, SharedHttpConnector, http_client_fn,
};
use aws_smithy_runtime_api::client::orchestrator::{HttpRequest, HttpResponse};
use eksynth_aws::account::Question::{self, *};
use eksynth_client::{Batch, Bucket, Client, Result};
use serde_json::Value;
use tokio::runtime::{Builder, Runtime};

use super::oracles::parse;
use super::seeds;

/// Starts each reply, and is followed by its status.
const REPLY_MARK: &str = "HTTP ";
const SOUND_ACCOUNT: &str = "tests/tests/it/deploy/scripted";
const IDENTITY: &[u8] = b"<GetCallerIdentityResult><Account>111111111111</Account><Arn>a</Arn>\
    </GetCallerIdentityResult>";

static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_current_thread().enable_time().build().expect("it starts"));
static WIRE: LazyLock<Wire> = LazyLock::new(Wire::default);
static CLIENT: LazyLock<Client> = LazyLock::new(|| {
    WIRE.load(&[(200, IDENTITY.to_vec())]);
    RUNTIME.block_on(sign_in()).expect("the identity is sound")
});
static BATCHES: LazyLock<Vec<Batch>> = LazyLock::new(|| Batch::group(questions()));

/// A status and a body.
type Reply = (u16, Vec<u8>);

/// Gives its replies in turn, whatever is asked, and then fails as a gateway does.
#[derive(Clone, Debug, Default)]
struct Wire(Arc<Mutex<VecDeque<Reply>>>);

impl Wire {
    fn load(&self, replies: &[Reply]) {
        *self.0.lock().expect("nothing has panicked") = replies.iter().cloned().collect();
    }
}

impl HttpConnector for Wire {
    fn call(&self, _: HttpRequest) -> HttpConnectorFuture {
        let next = self.0.lock().expect("nothing has panicked").pop_front();
        let (status, body) = next.unwrap_or((502, Vec::new()));
        let status = status.try_into().expect("it has three digits");
        HttpConnectorFuture::ready(Ok(HttpResponse::new(status, body.into())))
    }
}

async fn sign_in() -> Result<Client> {
    let keys = Credentials::new("test", "test", None, None, "test");
    let config = SdkConfig::builder()
        .behavior_version(BehaviorVersion::latest())
        .region(Region::new("us-west-2"))
        .endpoint_url("http://127.0.0.1:1")
        .http_client(http_client_fn(|_, _| SharedHttpConnector::new(WIRE.clone())))
        .credentials_provider(SharedCredentialsProvider::new(keys))
        .retry_config(RetryConfig::disabled());
    Client::from_config(config.build()).await
}

/// The first line names a look-up, or an operation that answers questions. The replies follow.
pub fn exchange(input: &[u8]) -> bool {
    let name = input.split(|byte| *byte == b'\n').next().unwrap_or_default();
    let replies = replies(input);
    let aws = &*CLIENT;
    RUNTIME.block_on(async {
        let mut has_answer = false;
        for batch in BATCHES.iter().filter(|it| it.operation().name.as_bytes() == name) {
            WIRE.load(&replies);
            if let Ok(answers) = aws.answer(batch).await {
                assert_eq!(answers.len(), batch.questions().len());
                has_answer = true;
            }
        }
        WIRE.load(&replies);
        let exists = look_up(aws, name).await;
        let has_refusal = replies.iter().any(|(status, _)| !(200..300).contains(status));
        let is_called_absent = matches!(exists, Some(Ok(false)));
        assert!(has_refusal || !is_called_absent, "an odd reply is taken for an absence");
        has_answer || matches!(exists, Some(Ok(_)))
    })
}

fn replies(input: &[u8]) -> Vec<Reply> {
    let mut replies: Vec<Reply> = Vec::new();
    for line in input.split_inclusive(|byte| *byte == b'\n') {
        let status = line.strip_prefix(REPLY_MARK.as_bytes());
        let status = status.and_then(|it| str::from_utf8(it).ok()?.trim().parse().ok());
        if let Some(status @ 100..=999) = status {
            replies.push((status, Vec::new()));
        } else if let Some((_, body)) = replies.last_mut() {
            body.extend(line);
        }
    }
    replies
}

/// Gives `false` if the look-up says that AWS refused it for lack of such a thing.
async fn look_up(aws: &Client, name: &[u8]) -> Option<Result<bool>> {
    let tags = BTreeMap::new();
    let bucket = Bucket { name: "store".into(), owner: aws.account().into() };
    Some(match name {
        b"addon_version" => aws.addon_version("demo", "any").await.map(|it| it.is_some()),
        b"cluster" => aws.cluster("demo").await.map(|it| it.is_some()),
        b"inventory" => aws.inventory("demo").await.map(|it| it.is_some()),
        b"launch_template_versions" => aws.launch_template_versions("lt-1").await.map(|_| true),
        b"node_group" => aws.node_group("demo", "general").await.map(|it| it.is_some()),
        b"put_json" => aws.put_json(&bucket, "key", "{}").await.map(|_| true),
        b"scaling_group_image" => aws.scaling_group_image("nodes").await.map(|_| true),
        b"sign_in" => sign_in().await.map(|_| true),
        b"ssm_parameter" => aws.ssm_parameter("/image").await.map(|it| it.is_some()),
        b"sso_roles" => aws.sso_roles().await.map(|_| true),
        b"subnets_tagged" => aws.subnets_tagged("vpc-1", &tags).await.map(|_| true),
        b"vpcs_tagged" => aws.vpcs_tagged(&tags).await.map(|_| true),
        _ => return None,
    })
}

/// Each kind of question, about what the sound account has.
fn questions() -> Vec<Question> {
    let any = || "any".to_owned();
    let vpc = || "vpc-1".to_owned();
    vec![
        Role { name: any() },
        AttachedPolicies { role: any() },
        InlinePolicies { role: any() },
        User { name: any() },
        Policy { arn: any() },
        Profile { name: any() },
        LinkDenied { principal: any(), service: any(), role_arn: any() },
        Vpcs {},
        VpcAttribute { vpc: vpc(), name: "enableDnsSupport".into() },
        DhcpOptions { id: "dopt-1".into() },
        Subnet { id: "subnet-a".into() },
        Subnet { id: "subnet-b".into() },
        Subnets { vpc: vpc() },
        RouteTables { vpc: vpc() },
        Endpoints { vpc: vpc() },
        SecurityGroup { id: "sg-endpoints".into() },
        SecurityGroups { vpc: vpc() },
        Interfaces { vpc: vpc() },
        LoadBalancers {},
        Zones {},
        Offerings { instance_type: "m6i.large".into() },
        EndpointService { name: "com.amazonaws.us-west-2.s3".into() },
        Image { id: "ami-0123456789abcdef0".into() },
        KeyPairs {},
        Reservation { id: "cr-0123456789abcdef0".into() },
        LaunchTemplate { template: any(), version: any() },
        EbsEncryption {},
        EbsKey {},
        Key { id: any() },
        KeyPolicy { arn: any() },
        Grantees { arn: any() },
        Quota { service: any(), code: any() },
        Addresses {},
        InternetGateways {},
        NatGateways {},
        Instances {},
        Clusters {},
        Queue { name: any() },
        LogGroup { name: "/aws/eks/demo/cluster".into() },
        Cluster { name: any() },
        NodeGroup { cluster: any(), name: any() },
        Addon { cluster: any(), name: any() },
        ClusterVersions {},
        Insights { cluster: any() },
        AddonVersions { addon: any(), kubernetes: "1.36".into() },
        AddonSchema { addon: any(), version: any() },
    ]
}

/// The replies of the end-to-end tests' sound account, and those for the other look-ups.
pub fn exchanges() -> Vec<String> {
    let account = parse(seeds::read(SOUND_ACCOUNT, "yaml")[0].as_bytes()).expect("it is YAML");
    let account: BTreeMap<String, Value> =
        serde_json::from_str(&account.to_json().to_string()).expect("it is a map");
    let exchange = |(call, reply): (&String, &Value)| {
        let name = call.split(' ').next()?;
        let operation = BATCHES.iter().map(Batch::operation).find(|it| it.name == name)?;
        let body = match operation.service.name {
            "ec2" => element(&format!("{name}Response"), reply, "item"),
            "iam" | "elasticloadbalancing" => element(&format!("{name}Result"), reply, "member"),
            _ => reply.to_string(),
        };
        Some(format!("{name}\n{REPLY_MARK}200\n{body}"))
    };
    let others = seeds::text("lookups.txt");
    account.iter().filter_map(exchange).chain(others.split("\n\n").map(str::to_owned)).collect()
}

fn element(name: &str, value: &Value, item: &str) -> String {
    let content: String = match value {
        Value::Object(members) => {
            members.iter().map(|(name, it)| element(name, it, item)).collect()
        }
        Value::Array(items) => items.iter().map(|it| element(item, it, item)).collect(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    format!("<{name}>{content}</{name}>")
}
