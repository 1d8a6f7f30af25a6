//! A node's user data, taken apart once.

use eksynth_aws::catalog::OsFamily;
use eksynth_core::Json;

use super::{Compute, parse_yaml};
use crate::eval::{has_symbols, is_symbol};

pub(crate) const NODE_CONFIG_TYPE: &str = "application/node.eks.aws";
pub(crate) const AL2_BOOTSTRAP: &str = "/etc/eks/bootstrap.sh";
pub(crate) const WINDOWS_BOOTSTRAP: &str = "Start-EKSBootstrap";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Mime,
    Script,
    CloudConfig,
    NodeConfig,
    Toml,
    PowerShell,
    Unrecognized,
}

impl Form {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Mime => "a MIME document",
            Self::Script => "a bare script",
            Self::CloudConfig => "a bare cloud-config",
            Self::NodeConfig => "a bare NodeConfig",
            Self::Toml => "TOML",
            Self::PowerShell => "PowerShell",
            Self::Unrecognized => "plain text",
        }
    }
}

/// One part of a MIME document, or the whole of any other.
pub(crate) struct Part<'a> {
    /// In lower case and without parameters; empty if it has none.
    pub content_type: String,
    pub body: &'a str,
}

pub(crate) struct UserData<'a> {
    pub text: &'a str,
    pub form: Form,
    pub parts: Vec<Part<'a>>,
    /// What is wrong with a MIME document's structure.
    pub mime_fault: Option<&'static str>,
    /// Whether an unknown value or a transfer encoding may hide whole lines.
    pub has_hidden_lines: bool,
    pub node_configs: Vec<Result<Json, String>>,
    pub toml: Option<Result<Json, String>>,
}

impl<'a> UserData<'a> {
    /// `None` if there is none, or if even its form is unknown.
    pub fn of(compute: &Compute<'a>) -> Option<&'a Self> {
        let text = compute.user_data.partial().filter(|text| !text.trim().is_empty())?;
        let cell = &compute.launch_template?.model().user_data;
        (!text.trim_start().starts_with(is_symbol))
            .then(|| &**cell.get_or_init(|| Box::new(Self::parse(text))))
    }

    fn parse(text: &'a str) -> Self {
        let form = form_of(text);
        let mut data = Self {
            text,
            form,
            parts: Vec::new(),
            mime_fault: None,
            has_hidden_lines: has_hidden_lines(text),
            node_configs: Vec::new(),
            toml: (form == Form::Toml).then(|| parse_toml(text)),
        };
        match form {
            Form::Mime => data.mime_fault = data.split_mime().err(),
            Form::NodeConfig => {
                data.parts.push(Part { content_type: NODE_CONFIG_TYPE.into(), body: text })
            }
            _ => data.parts.push(Part { content_type: String::new(), body: text }),
        }
        let configs = data.parts.iter().filter(|part| part.content_type == NODE_CONFIG_TYPE);
        data.node_configs = configs
            .filter(|part| !has_hidden_lines(part.body))
            .filter_map(|part| parse_yaml(part.body))
            .collect();
        data
    }

    fn split_mime(&mut self) -> Result<(), &'static str> {
        if self.text.starts_with(char::is_whitespace) {
            return Err("it starts with white space, so its first line is no header");
        }
        let (headers, body) = split_headers(self.text);
        let content_type = header(headers, "content-type")
            .filter(|it| it.to_ascii_lowercase().starts_with("multipart/"));
        let content_type =
            content_type.ok_or("it has no `Content-Type: multipart/mixed` header")?;
        let start = content_type
            .to_ascii_lowercase()
            .find("boundary=")
            .ok_or("its Content-Type names no boundary")?;
        let boundary =
            content_type[start + "boundary=".len()..].split(';').next().unwrap_or_default();
        let delimiter = format!("--{}", boundary.trim().trim_matches('"'));
        if headers.lines().any(|line| line.trim_end() == delimiter) {
            return Err("no blank line follows its headers");
        }

        let (mut offset, mut part_start) = (0, None);
        for line in body.split_inclusive('\n') {
            let rest = line.trim_end().strip_prefix(&delimiter);
            if let Some(rest @ ("" | "--")) = rest {
                if let Some(start) = part_start {
                    self.add_part(&body[start..offset]);
                }
                if rest == "--" {
                    return if part_start.is_some() { Ok(()) } else { Err("it has no part") };
                }
                part_start = Some(offset + line.len());
            }
            offset += line.len();
        }
        self.add_part(
            &body[part_start.ok_or("no line holds the boundary that its header names")?..],
        );
        Err("it does not end with the boundary followed by `--`")
    }

    fn add_part(&mut self, part: &'a str) {
        let (headers, body) = split_headers(part);
        let encoding =
            header(headers, "content-transfer-encoding").unwrap_or_default().to_ascii_lowercase();
        if matches!(encoding.as_str(), "base64" | "quoted-printable") {
            self.has_hidden_lines = true;
            return;
        }
        let content_type = header(headers, "content-type").unwrap_or_default();
        let content_type =
            content_type.split([';', '\n']).next().unwrap_or_default().trim().to_ascii_lowercase();
        // Without a blank line, the script or document runs on from the headers.
        let runs_on = headers.lines().any(|line| {
            line.starts_with("#!") || line.starts_with("---") || line.starts_with("apiVersion")
        });
        self.parts.push(Part { content_type, body: if runs_on { part } else { body } });
    }

    /// Its lines, without comments.
    pub fn lines(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.text.lines().map(str::trim).filter(|line| !line.starts_with('#'))
    }

    /// Whether a line that is no comment holds this text.
    pub fn mentions(&self, text: &str) -> bool {
        self.text.contains(text) && self.lines().any(|line| line.contains(text))
    }

    /// The value of each `--flag=value` or `--flag value`.
    pub fn flag_values(&self, flag: &'static str) -> impl Iterator<Item = &'a str> + use<'a> {
        let lines = self.text.contains(flag).then(|| self.lines()).into_iter().flatten();
        let tails = lines.flat_map(move |line| line.split(flag).skip(1));
        tails.filter_map(|tail| {
            let value = tail.strip_prefix(['=', ' '])?.trim_start_matches([' ', '"', '\'']);
            value.split([' ', '"', '\'', '\\', ']']).next().filter(|value| !value.is_empty())
        })
    }

    /// What the last NodeConfig that has it holds at a JSON Pointer, since later parts win.
    pub fn node_config(&self, pointer: &str) -> Option<&Json> {
        self.node_configs
            .iter()
            .rev()
            .flatten()
            .find_map(|config| config.pointer(pointer))
            .filter(|it| !it.is_null())
    }

    /// Bottlerocket's `settings.kubernetes`.
    pub fn kubernetes_settings(&self) -> Option<&Json> {
        Some(&self.toml.as_ref()?.as_ref().ok()?["settings"]["kubernetes"])
    }

    pub fn has_node_config(&self) -> bool {
        self.parts.iter().any(|part| part.content_type == NODE_CONFIG_TYPE)
    }

    /// The operating system that could boot from it, where only one could.
    pub fn written_for(&self) -> Option<OsFamily> {
        match self.form {
            Form::Toml => Some(OsFamily::Bottlerocket),
            Form::PowerShell => Some(OsFamily::Windows),
            _ if self.has_node_config() => Some(OsFamily::AmazonLinux2023),
            _ => self.mentions(AL2_BOOTSTRAP).then_some(OsFamily::AmazonLinux2),
        }
    }
}

fn form_of(text: &str) -> Form {
    let start = text.trim_start();
    let starts_with =
        |prefix: &str| start.get(..prefix.len()).is_some_and(|it| it.eq_ignore_ascii_case(prefix));
    let mut lines =
        start.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let first = lines.next().unwrap_or_default();
    if starts_with("MIME-Version:") || starts_with("Content-Type:") {
        Form::Mime
    } else if starts_with("#!") {
        Form::Script
    } else if starts_with("#cloud-config") {
        Form::CloudConfig
    } else if text.contains("<powershell>") {
        Form::PowerShell
    } else if (first.starts_with('[') && !first.starts_with("[ ") && !first.starts_with("[[ "))
        || first.starts_with("settings.")
    {
        Form::Toml
    } else if ["---", "{", "apiVersion:", "kind:", "spec:"].iter().any(|it| first.starts_with(it))
        && text.contains("NodeConfig")
    {
        Form::NodeConfig
    } else {
        Form::Unrecognized
    }
}

fn has_hidden_lines(text: &str) -> bool {
    has_symbols(text) && text.lines().any(|line| line.trim_start().starts_with(is_symbol))
}

/// The text before and after the first blank line.
fn split_headers(text: &str) -> (&str, &str) {
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        if line.trim().is_empty() {
            return (&text[..offset], &text[offset + line.len()..]);
        }
        offset += line.len();
    }
    (text, "")
}

/// A header's value, with the indented lines that continue it.
fn header(headers: &str, name: &str) -> Option<String> {
    let is_named =
        |line: &&str| line.split_once(':').is_some_and(|(key, _)| key.eq_ignore_ascii_case(name));
    let mut lines = headers.lines().skip_while(|line| !is_named(line));
    let first = lines.next()?.split_once(':')?.1.trim();
    Some(
        lines
            .take_while(|line| line.starts_with([' ', '\t']))
            .fold(first.to_owned(), |value, more| value + more),
    )
}

/// An unknown value outside quotes is read as a number, and one that starts a line as nothing.
fn parse_toml(text: &str) -> Result<Json, String> {
    let mut readable = String::with_capacity(text.len());
    for line in text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with(is_symbol))
    {
        let mut is_quoted = false;
        readable.extend(line.chars().map(|character| {
            is_quoted ^= matches!(character, '"' | '\'');
            if is_symbol(character) && !is_quoted { '0' } else { character }
        }));
    }
    toml::from_str(&readable).map_err(|error: toml::de::Error| {
        let line = error
            .span()
            .and_then(|span| readable.get(..span.start))
            .map(|before| before.matches('\n').count() + 1);
        line.map_or_else(
            || error.message().to_owned(),
            |line| format!("{} on its line {line}", error.message()),
        )
    })
}
