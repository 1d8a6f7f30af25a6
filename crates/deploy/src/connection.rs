use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use aws_config::profile::ProfileFileCredentialsProvider;
use aws_config::provider_config::ProviderConfig;
use aws_config::retry::RetryConfig;
use aws_config::sts::AssumeRoleProvider;
use aws_config::timeout::TimeoutConfig;
use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_sdk_cloudformation::error::{ProvideErrorMetadata, SdkError};
use aws_sdk_sts::config::SharedCredentialsProvider;
use eksynth_core::StackArtifact;

use crate::{Error, ErrorKind, Result};

/// Opens connections for stacks, sharing one among those with the same caller and region.
#[derive(Debug, Default)]
pub struct Connector {
    profile: Option<String>,
    region: Option<String>,
    open: HashMap<Caller, Connection>,
}

impl Connector {
    /// `profile` wins over a stack's own. `region` serves stacks that name none, and must agree
    /// with those that do. What neither sets follows the SDK's conventions.
    pub fn new(profile: Option<String>, region: Option<String>) -> Self {
        Self { profile, region, open: HashMap::new() }
    }

    /// Connects as the stack's settings say, and refuses any other account or region.
    pub async fn connect(&mut self, stack: &StackArtifact) -> Result<Connection> {
        let (name, settings) = (&stack.name, &stack.settings);
        if let (Some(wanted), Some(given)) = (&settings.region, &self.region)
            && wanted != given
        {
            let message = format!("{name} belongs in region {wanted}, not in {given}");
            return Err(Error::refused(message).with_help("leave `--region` out"));
        }
        let caller = Caller {
            profile: self.profile.clone().or_else(|| settings.profile.clone()),
            region: settings.region.clone().or_else(|| self.region.clone()),
            role: settings.assume_role_arn.clone(),
        };
        let connection = match self.open.get(&caller) {
            Some(connection) => connection.clone(),
            None => Connection::open(caller.clone()).await?,
        };
        self.open.insert(caller, connection.clone());
        match &settings.account {
            Some(wanted) if wanted != connection.account() => Err(Error::refused(format!(
                "{name} belongs in account {wanted}, but the credentials are for account {}",
                connection.account()
            ))
            .with_help("choose other credentials with `--profile`, `profile` or `assumeRoleArn`")),
            _ => Ok(connection),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Caller {
    profile: Option<String>,
    region: Option<String>,
    role: Option<String>,
}

/// A signed-in caller in one account and region. Clones share it.
#[derive(Clone, Debug)]
pub struct Connection {
    caller: Caller,
    account: String,
    region: String,
    clients: Arc<RwLock<Arc<Clients>>>,
}

#[derive(Debug)]
pub(crate) struct Clients {
    pub config: SdkConfig,
    pub cloudformation: aws_sdk_cloudformation::Client,
}

impl Connection {
    async fn open(caller: Caller) -> Result<Self> {
        let (account, clients) = Box::pin(sign_in(&caller)).await?;
        let region = clients.config.region().map(ToString::to_string).unwrap_or_default();
        Ok(Self { caller, account, region, clients: Arc::new(RwLock::new(Arc::new(clients))) })
    }

    /// The ID of the account.
    pub fn account(&self) -> &str {
        &self.account
    }

    /// The name of the region.
    pub fn region(&self) -> &str {
        &self.region
    }

    /// Sends one request. The SDK renews credentials that state their expiry; for the rest, such
    /// as a file that another tool rewrites, the settings are read again once.
    pub(crate) async fn call<T, E>(
        &self,
        action: &str,
        send: impl AsyncFn(&Clients) -> Result<T, SdkError<E>>,
    ) -> Result<T>
    where
        E: ProvideErrorMetadata + std::error::Error + 'static,
    {
        let mut renewed = false;
        loop {
            let clients = Arc::clone(&self.clients.read().unwrap_or_else(PoisonError::into_inner));
            let error = match Box::pin(send(&clients)).await {
                Ok(answer) => return Ok(answer),
                Err(error) => Error::from_sdk(action, &error),
            };
            if renewed || error.kind() != ErrorKind::Credentials || !self.renew().await {
                return Err(error);
            }
            renewed = true;
        }
    }

    async fn renew(&self) -> bool {
        let caller = Caller { region: Some(self.region.clone()), ..self.caller.clone() };
        match Box::pin(sign_in(&caller)).await {
            Ok((account, clients)) if account == self.account => {
                *self.clients.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(clients);
                true
            }
            _ => false,
        }
    }
}

async fn sign_in(caller: &Caller) -> Result<(String, Clients)> {
    let config = load(caller).await?;
    // With the SDK's few retries, so that a wrong endpoint shows at once.
    let identity = aws_sdk_sts::Client::new(&config).get_caller_identity().send().await;
    let identity = identity.map_err(|error| {
        let error = Error::from_sdk("signing in to AWS", &error);
        match (&caller.role, &caller.profile) {
            _ if error.kind() != ErrorKind::Credentials => error,
            (Some(role), _) => error.with_help(format!(
                "check that you are signed in, and that {role} lets you call `sts:AssumeRole`"
            )),
            (None, Some(profile)) => error.with_help(format!(
                "check that the AWS profile `{profile}` exists, and sign in to it (for example \
         with `aws sso login --profile {profile}`)"
            )),
            (None, None) => error,
        }
    })?;
    let retries = patient(config.retry_config().cloned().unwrap_or_else(RetryConfig::standard));
    let config = config.into_builder().retry_config(retries).build();
    let cloudformation = aws_sdk_cloudformation::Client::new(&config);
    Ok((identity.account.unwrap_or_default(), Clients { config, cloudformation }))
}

async fn load(caller: &Caller) -> Result<SdkConfig> {
    // This limits one HTTP exchange, never the wait for a stack.
    let timeouts = TimeoutConfig::builder().operation_attempt_timeout(Duration::from_secs(60));
    let mut loader =
        aws_config::defaults(BehaviorVersion::latest()).timeout_config(timeouts.build());
    if let Some(profile) = &caller.profile {
        loader = loader.profile_name(profile);
    }
    if let Some(region) = &caller.region {
        loader = loader.region(Region::new(region.clone()));
    }
    let mut config = loader.load().await;
    let Some(region) = config.region().cloned() else {
        return Err(Error::refused("no AWS region is set")
            .with_help("set `region` in the config, or pass `--region`"));
    };
    if let Some(profile) = &caller.profile {
        // The SDK would prefer keys in the environment even to a profile that was asked for.
        let provider = ProfileFileCredentialsProvider::builder()
            .configure(&ProviderConfig::without_region().with_region(Some(region)))
            .profile_name(profile);
        config = with_credentials(config, SharedCredentialsProvider::new(provider.build()));
    }
    if let Some(role) = &caller.role {
        let provider = AssumeRoleProvider::builder(role).session_name("eksynth").configure(&config);
        config = with_credentials(config, SharedCredentialsProvider::new(provider.build().await));
    }
    Ok(config)
}

fn with_credentials(config: SdkConfig, provider: SharedCredentialsProvider) -> SdkConfig {
    config.into_builder().credentials_provider(provider).build()
}

/// CloudFormation throttles readily, so the SDK's default number of attempts is raised.
fn patient(retries: RetryConfig) -> RetryConfig {
    let attempts = match retries.max_attempts() {
        default if default == RetryConfig::standard().max_attempts() => 10,
        chosen => chosen,
    };
    retries
        .with_max_attempts(attempts)
        .with_initial_backoff(Duration::from_millis(250))
        .with_max_backoff(Duration::from_secs(15))
}
