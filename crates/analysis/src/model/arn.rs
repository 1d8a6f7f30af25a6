use crate::eval::{Symbol, Val, has_symbols};

/// The fields of an ARN. Any of them may hold symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Arn<'a> {
    pub partition: &'a str,
    pub service: &'a str,
    pub region: &'a str,
    pub account: &'a str,
    pub resource: &'a str,
}

impl<'a> Arn<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut fields = text.strip_prefix("arn:")?.splitn(5, ':');
        let mut next = || fields.next();
        Some(Self {
            partition: next()?,
            service: next()?,
            region: next()?,
            account: next()?,
            resource: next()?,
        })
    }

    /// The path and name of an IAM `role`, `user` or `policy`. The path starts and ends with `/`.
    pub fn iam(self, kind: &str) -> Option<(&'a str, &'a str)> {
        let rest = self.resource.strip_prefix(kind).filter(|rest| rest.starts_with('/'))?;
        (self.service == "iam").then_some(rest.split_at(rest.rfind('/')? + 1))
    }

    /// Whether it has no region, as IAM's ARNs do, and no `${…}` that was meant for `Fn::Sub`.
    pub fn is_global(self) -> bool {
        self.region.is_empty()
            && ![self.partition, self.account, self.resource].iter().any(|it| it.contains("${"))
    }

    /// Whether its account has twelve digits, or is unknown.
    pub fn has_account(self) -> bool {
        has_symbols(self.account)
            || (self.account.len() == 12 && self.account.bytes().all(|byte| byte.is_ascii_digit()))
    }

    pub fn is_service_linked(self) -> bool {
        self.iam("role").is_some_and(|(path, name)| {
            path.starts_with("/aws-service-role/") || name.starts_with("AWSServiceRoleFor")
        })
    }

    /// The path and name of an AWS managed policy.
    pub fn managed_policy(self) -> Option<(&'a str, &'a str)> {
        self.iam("policy").filter(|_| self.account == "aws")
    }
}

/// Whether no unknown part of a text can hold a `:` or `/`, so that its form can be judged.
pub(crate) fn shows_its_form(value: Val<'_>) -> bool {
    value.symbols().all(|symbol| matches!(symbol, Symbol::Pseudo(_)))
}

/// How to mend text that should have been an ARN of this form.
pub(crate) fn arn_help(text: &str, form: &str) -> String {
    match text.contains("${") {
        true => "put the text in an `Fn::Sub`, so that `${…}` is filled in".to_owned(),
        false => format!("write `{form}`"),
    }
}
