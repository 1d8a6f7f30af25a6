use std::fmt;

use aws_sdk_cloudformation::error::{ProvideErrorMetadata, SdkError};

/// The result of anything that calls AWS.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, as far as a caller would act on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// eksynth or its user would not go on.
    Refused,
    /// AWS rejected a request, or an operation ended in failure.
    Failed,
    /// Credentials are missing, invalid or expired.
    Credentials,
    /// The caller lacks a permission.
    Denied,
    /// AWS kept asking for a slower pace.
    Throttled,
    /// AWS gave no usable answer.
    Unreachable,
    /// Contact was lost or the user stopped watching. The operation may still be running.
    Detached,
}

/// One reason that CloudFormation gave for a failure.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cause {
    /// The construct's path, or else the logical ID. `None` for the stack as a whole.
    pub path: Option<String>,
    /// AWS's own words.
    pub reason: String,
    /// What usually helps, if the reason is a known one.
    pub hint: Option<&'static str>,
}

/// A refusal or failure, with its causes and the way forward.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    help: Option<String>,
    causes: Vec<Cause>,
    code: Option<String>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), help: None, causes: Vec::new(), code: None }
    }

    pub(crate) fn refused(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Refused, message)
    }

    pub(crate) fn failed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Failed, message)
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub(crate) fn with_causes(mut self, causes: Vec<Cause>) -> Self {
        self.causes = causes;
        self
    }

    pub(crate) fn with_code(mut self, code: &str) -> Self {
        self.code = Some(code.into());
        self
    }

    /// Its kind.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What happened.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// CloudFormation's reasons, the first real cause first.
    pub fn causes(&self) -> &[Cause] {
        &self.causes
    }

    /// Whether AWS answered with this error code.
    pub(crate) fn has_code(&self, code: &str) -> bool {
        self.code.as_deref() == Some(code)
    }

    /// Whether this is CloudFormation's catch-all code, which only its wording tells apart.
    pub(crate) fn is_validation(&self, wording: &str) -> bool {
        self.has_code("ValidationError") && self.message.contains(wording)
    }

    /// Translates the SDK's error for `action`, which is spelled as IAM spells it.
    pub(crate) fn from_sdk<E>(action: &str, error: &SdkError<E>) -> Self
    where
        E: ProvideErrorMetadata + std::error::Error + 'static,
    {
        let status = error.raw_response().map(|response| response.status().as_u16());
        match (error.code(), status) {
            (Some(code), _) => Self::from_answer(action, code, error.message(), status),
            (None, Some(status @ 300..500)) => {
                Self::from_answer(action, &format!("HTTP {status}"), None, Some(status))
            }
            (None, _) => Self::from_silence(action, error),
        }
    }

    fn from_answer(action: &str, code: &str, text: Option<&str>, status: Option<u16>) -> Self {
        let kind = match code {
            "ExpiredToken"
            | "ExpiredTokenException"
            | "InvalidClientTokenId"
            | "RequestExpired"
            | "UnrecognizedClientException" => ErrorKind::Credentials,
            "AccessDenied" | "AccessDeniedException" => ErrorKind::Denied,
            "Throttling" | "ThrottlingException" | "TooManyRequestsException" | "SlowDown" => {
                ErrorKind::Throttled
            }
            _ if status.is_some_and(|status| status >= 500) => ErrorKind::Unreachable,
            _ => ErrorKind::Failed,
        };
        let message = match text {
            Some(text) => format!("{action} failed: {text} ({code})"),
            None => format!("{action} failed: {code}"),
        };
        Self { code: Some(code.into()), help: advice(kind, action), ..Self::new(kind, message) }
    }

    fn from_silence(action: &str, error: &dyn std::error::Error) -> Self {
        let chain = std::iter::successors(Some(error), |error| error.source());
        let mut chain: Vec<String> = chain.map(ToString::to_string).collect();
        let about_credentials = chain.iter().any(|text| text.contains("credential"));
        let kind = if about_credentials { ErrorKind::Credentials } else { ErrorKind::Unreachable };
        // The outer layers only say "dispatch failure" and the like.
        chain.drain(..chain.len().saturating_sub(2));
        chain.retain(|text| text != "other");
        let message = format!("{action} failed: {}", chain.join(": "));
        Self { help: advice(kind, action), ..Self::new(kind, message) }
    }
}

fn advice(kind: ErrorKind, action: &str) -> Option<String> {
    Some(match kind {
        ErrorKind::Credentials => {
            "sign in (for example with `aws sso login`), or choose credentials with `--profile`"
                .into()
        }
        ErrorKind::Denied => format!("allow `{action}` for the caller"),
        ErrorKind::Throttled => "try again later, or with a lower `--concurrency`".into(),
        ErrorKind::Unreachable => "check the network, the region and `AWS_ENDPOINT_URL`".into(),
        _ => return None,
    })
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A line break in AWS's words must not start a line of its own.
        f.write_str(&self.message.replace('\n', " "))?;
        for cause in &self.causes {
            let (path, reason) = (cause.path.as_deref().unwrap_or("stack"), &cause.reason);
            write!(f, "\n  {path}: {}", reason.replace('\n', " "))?;
        }
        self.help.iter().try_for_each(|help| write!(f, "\n  = help: {help}"))
    }
}

impl std::error::Error for Error {}
