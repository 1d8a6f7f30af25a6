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

    /// The path and name of an AWS managed policy.
    pub fn managed_policy(self) -> Option<(&'a str, &'a str)> {
        self.iam("policy").filter(|_| self.account == "aws")
    }
}
