//! A node's user data, taken apart once.

mod call;
mod mime;

use eksynth_aws::catalog::OsFamily;
use eksynth_core::Json;

pub(crate) use self::call::{AL2_BOOTSTRAP, AL2_OPTIONS, Call, WINDOWS_BOOTSTRAP};
pub(crate) use self::mime::{MimeFault, Part};
use super::{Compute, parse_yaml};
use crate::eval::{Site, has_symbols, is_symbol};

pub(crate) const NODE_CONFIG_TYPE: &str = "application/node.eks.aws";
/// Four times what EC2 takes. Longer text is refused for its size, and not worth reading.
const MAX_LENGTH: usize = 64 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Mime,
    Script,
    /// A cloud-config, or another of cloud-init's own formats.
    CloudInit,
    NodeConfig,
    Toml,
    PowerShell,
    Unrecognized,
}

impl Form {
    pub fn of(text: &str) -> Self {
        let start = text.trim_start();
        let starts_with = |prefixes: &[&str]| {
            let is_it = |prefix: &&str| {
                start.get(..prefix.len()).is_some_and(|it| it.eq_ignore_ascii_case(prefix))
            };
            prefixes.iter().any(is_it)
        };
        let first = lines(start).next().unwrap_or_default();
        let opens = |prefixes: &[&str]| prefixes.iter().any(|prefix| first.starts_with(prefix));
        if starts_with(&["MIME-Version:", "Content-", "From "]) {
            Self::Mime
        } else if opens(&["[settings", "settings."]) {
            Self::Toml
        } else if starts_with(&["#!"]) {
            Self::Script
        } else if starts_with(&["#cloud-", "#include", "#part-handler", "## template:"]) {
            Self::CloudInit
        } else if opens(&["---", "{", "apiVersion:", "kind:", "spec:"])
            && (text.contains("NodeConfig") || text.contains("node.eks"))
        {
            Self::NodeConfig
        } else if text.to_ascii_lowercase().contains("<powershell>") {
            Self::PowerShell
        } else if (opens(&["["]) && first.ends_with(']') && !first.contains(' '))
            || lines(text).any(|line| line.starts_with("[settings"))
        {
            Self::Toml
        } else {
            Self::Unrecognized
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Mime => "a MIME document",
            Self::Script => "a bare script",
            Self::CloudInit => "a bare cloud-init document",
            Self::NodeConfig => "a bare NodeConfig",
            Self::Toml => "TOML",
            Self::PowerShell => "PowerShell",
            Self::Unrecognized => "plain text",
        }
    }
}

/// What a node is told of its cluster.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Setting {
    Name,
    Endpoint,
    Certificate,
    ServiceRange,
    DnsAddress,
}

impl Setting {
    pub const ALL: [Self; 5] =
        [Self::Name, Self::Endpoint, Self::Certificate, Self::ServiceRange, Self::DnsAddress];

    /// Its pointer in a NodeConfig, its key in Bottlerocket's settings, or its option. Empty if it has none.
    pub fn key(self, os: OsFamily) -> &'static str {
        let keys = match os {
            OsFamily::Bottlerocket => {
                ["cluster-name", "api-server", "cluster-certificate", "", "cluster-dns-ip"]
            }
            OsFamily::AmazonLinux2 => [
                "",
                "--apiserver-endpoint",
                "--b64-cluster-ca",
                "--service-ipv4-cidr",
                "--dns-cluster-ip",
            ],
            OsFamily::Windows => [
                "-EKSClusterName",
                "-APIServerEndpoint",
                "-Base64ClusterCA",
                "-ServiceCIDR",
                "-DNSClusterIP",
            ],
            _ => [
                "/spec/cluster/name",
                "/spec/cluster/apiServerEndpoint",
                "/spec/cluster/certificateAuthority",
                "/spec/cluster/cidr",
                "/spec/kubelet/config/clusterDNS",
            ],
        };
        keys[self as usize]
    }
}

pub(crate) struct UserData<'a> {
    pub text: &'a str,
    pub form: Form,
    /// The parts of a MIME document that can be read.
    pub parts: Vec<Part<'a>>,
    pub mime_fault: Option<MimeFault>,
    /// Whether an unknown value or an encoded part may hide whole lines.
    pub has_hidden_lines: bool,
    /// Each document that nodeadm reads, or its parser's complaint.
    pub node_configs: Vec<Result<Json, String>>,
    pub toml: Option<Result<Json, String>>,
    /// Its call of the bootstrap script of AL2 or Windows.
    pub call: Option<Call>,
    /// The words that it adds to the kubelet's command line.
    pub kubelet_words: Vec<String>,
}

impl<'a> UserData<'a> {
    /// `None` if there is none, or if even its form is unknown.
    pub fn of(compute: &Compute<'a>) -> Option<&'a Self> {
        let text = compute.user_data.partial()?;
        let parse = || {
            let is_readable = text.len() <= MAX_LENGTH
                && !text.trim_start().starts_with(is_symbol)
                && !is_base64(text);
            is_readable.then(|| Box::new(Self::parse(text)))
        };
        compute.launch_template?.model().user_data.get_or_init(parse).as_deref()
    }

    fn parse(text: &'a str) -> Self {
        let form = Form::of(text);
        let (mut parts, mime_fault) =
            if form == Form::Mime { mime::split(text) } else { (Vec::new(), None) };
        let has_hidden_lines = has_hidden_lines(text) || parts.iter().any(|part| part.is_encoded);
        parts.retain(|part| !part.is_encoded);
        let configs =
            parts.iter().filter(|part| part.content_type == NODE_CONFIG_TYPE).map(|part| part.body);
        let configs = configs.chain((form == Form::NodeConfig).then_some(text));
        let node_configs: Vec<_> =
            configs.filter(|body| !self::has_hidden_lines(body)).filter_map(parse_yaml).collect();
        let call = Call::find(text, form);

        let flags =
            node_configs.iter().flatten().flat_map(|it| it["spec"]["kubelet"]["flags"].items());
        let passed = call.iter().filter_map(Call::kubelet_arguments);
        let assigned = call::assigned_kubelet_arguments(text);
        let arguments =
            flags.filter_map(Json::as_str).chain(passed).chain(assigned.iter().map(String::as_str));
        let kubelet_words = arguments.filter_map(shlex::split).flatten().collect();
        let toml = (form == Form::Toml).then(|| parse_toml(text));
        Self {
            text,
            form,
            parts,
            mime_fault,
            has_hidden_lines,
            node_configs,
            toml,
            call,
            kubelet_words,
        }
    }

    /// Its lines, without comments and blank ones.
    pub fn lines(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        lines(self.text)
    }

    /// Whether a line that is no comment holds this text.
    pub fn mentions(&self, text: &str) -> bool {
        self.text.contains(text) && self.lines().any(|line| line.contains(text))
    }

    /// The value of each `--flag=value` or `--flag value` that the kubelet is given.
    pub fn kubelet_flag(&self, flag: &'static str) -> impl Iterator<Item = &str> {
        self.kubelet_words.iter().enumerate().filter_map(move |(index, word)| {
            match word.strip_prefix(flag)? {
                "" => self
                    .kubelet_words
                    .get(index + 1)
                    .map(String::as_str)
                    .filter(|next| !next.starts_with('-')),
                rest => rest.strip_prefix('='),
            }
        })
    }

    /// What the last NodeConfig that has it holds at a JSON Pointer, since later parts win.
    pub fn node_config(&self, pointer: &str) -> Option<&Json> {
        let configs = self.node_configs.iter().rev().flatten();
        configs.filter_map(|config| config.pointer(pointer)).find(|it| !it.is_null())
    }

    /// Bottlerocket's `settings.kubernetes`.
    pub fn kubernetes_settings(&self) -> Option<&Json> {
        Some(&self.toml.as_ref()?.as_ref().ok()?["settings"]["kubernetes"])
    }

    pub fn has_node_config(&self) -> bool {
        self.form == Form::NodeConfig
            || self.parts.iter().any(|part| part.content_type == NODE_CONFIG_TYPE)
    }

    /// The operating system that could boot from it, where only one could.
    pub fn written_for(&self) -> Option<OsFamily> {
        match self.form {
            Form::Toml => Some(OsFamily::Bottlerocket),
            Form::PowerShell => Some(OsFamily::Windows),
            _ if self.has_node_config() => Some(OsFamily::AmazonLinux2023),
            _ => self.call.as_ref().map(|_| OsFamily::AmazonLinux2),
        }
    }

    /// One of the cluster's settings, as partial text that may hold shell variables.
    pub fn setting(&self, setting: Setting) -> Option<&str> {
        let os = self.written_for()?;
        let key = setting.key(os);
        let json = match (os, setting) {
            (OsFamily::AmazonLinux2, Setting::Name) => {
                return self.call.as_ref()?.operands().next();
            }
            (OsFamily::AmazonLinux2 | OsFamily::Windows, _) => {
                let call = self.call.as_ref()?;
                return call.option(key).or_else(|| {
                    call.option("--service-ipv6-cidr").filter(|_| setting == Setting::ServiceRange)
                });
            }
            (OsFamily::Bottlerocket, _) => self.kubernetes_settings()?.get(key)?,
            _ => self.node_config(key)?,
        };
        json.items().first().unwrap_or(json).as_text().filter(|text| !text.is_empty())
    }
}

impl<'a> Compute<'a> {
    /// Its user data, with one more step in the pointer. Constructs trace that to one of their keys.
    pub fn user_data_on(&self, topic: &'static str) -> Site<'a> {
        Site { node: self.user_data.written(), missing: Some(topic) }
    }
}

/// Whether text holds nothing but white space, unknown values and the characters of Base64.
pub(crate) fn is_base64(text: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=');
    text.chars().all(|c| is_digit(c) || c.is_whitespace() || is_symbol(c))
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn has_hidden_lines(text: &str) -> bool {
    has_symbols(text) && text.lines().any(|line| line.trim_start().starts_with(is_symbol))
}

/// An unknown value outside quotes is read as the number 0, and one that starts a line as nothing.
pub(crate) fn parse_toml(text: &str) -> Result<Json, String> {
    let mut readable = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let line = if line.trim_start().starts_with(is_symbol) { "\n" } else { line };
        let mut is_quoted = false;
        readable.extend(line.chars().map(|character| {
            is_quoted ^= matches!(character, '"' | '\'');
            if is_symbol(character) && !is_quoted { '0' } else { character }
        }));
    }
    toml::from_str(&readable).map_err(|error: toml::de::Error| {
        let before = error.span().and_then(|span| readable.get(..span.start));
        let line =
            before.map(|before| format!(" on its line {}", before.matches('\n').count() + 1));
        format!("{}{}", error.message(), line.unwrap_or_default())
    })
}
