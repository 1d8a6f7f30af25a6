use super::policy::{any, both};
use super::types::{MANAGED_POLICY, POLICY, ROLE, ROLE_POLICY};
use super::{Arn, Statement, statements};
use crate::eval::{Identity, Resource, Val, has_symbols};

/// AWS managed policies that allow every action of the services that nodes and clusters call.
const BLANKET_POLICIES: [(&str, &[&str]); 3] = [
    ("AdministratorAccess", &[""]),
    ("PowerUserAccess", &["ec2:", "ecr:", "eks", "elasticloadbalancing:", "ssm:"]),
    ("AmazonEC2FullAccess", &["ec2:", "elasticloadbalancing:"]),
];

/// An `AWS::IAM::Role` with all that its stack attaches to it.
pub(crate) struct Role<'a> {
    pub resource: Resource<'a>,
    pub trust: Vec<Statement<'a>>,
    /// The names of its AWS managed policies.
    managed: Vec<&'a str>,
    /// Its inline and customer managed policies.
    documents: Vec<Val<'a>>,
    /// Whether there can be no further policy.
    complete: bool,
}

impl<'a> Role<'a> {
    /// The role that a `Ref`, an `Arn` attribute, a name or a spelled-out ARN stands for.
    pub fn from(value: Val<'a>) -> Option<&'a Self> {
        let spelled = || {
            let arn = Arn::parse(value.partial()?)?;
            let own = has_symbols(arn.account)
                || value.stack.artifact.settings.account.as_deref() == Some(arn.account);
            let name = value.stack.computed(arn.iam("role").filter(|_| own)?.1.into());
            name.named(ROLE, "RoleName")
        };
        value.named(ROLE, "RoleName").or_else(spelled).map(Self::of)
    }

    pub fn of(resource: Resource<'a>) -> &'a Self {
        resource.model().role.get_or_init(|| Box::new(Self::new(resource)))
    }

    fn new(resource: Resource<'a>) -> Self {
        let stack = resource.stack;
        let (mut managed, mut complete) = (Vec::new(), stack.is_complete());
        let inline = resource.get("Policies").members();
        let mut documents: Vec<_> = inline.map(|policy| policy.get("PolicyDocument")).collect();
        for arn in resource.get("ManagedPolicyArns").members() {
            let name = arn
                .partial()
                .and_then(Arn::parse)
                .and_then(Arn::managed_policy)
                .map(|(_, name)| name);
            match (name.filter(|name| !has_symbols(name)), arn.target(MANAGED_POLICY)) {
                (Some(name), _) => managed.push(name),
                (_, Some(policy)) => documents.push(policy.get("PolicyDocument")),
                _ => complete = false,
            }
        }
        let name =
            Some(resource.get("RoleName").identity()).filter(|name| *name != Identity::Undecided);
        for (type_name, property) in
            [(POLICY, "Roles"), (MANAGED_POLICY, "Roles"), (ROLE_POLICY, "RoleName")]
        {
            for identity in [Some(resource.identity()), name].into_iter().flatten() {
                documents.extend(
                    stack.having(type_name, property, identity).map(|it| it.get("PolicyDocument")),
                );
            }
            complete &= !stack.has_undecided(type_name, property);
        }
        let trust = statements(resource.get("AssumeRolePolicyDocument")).collect();
        Self { resource, trust, managed, documents, complete }
    }

    /// Whether it lets a service, such as `pods.eks.amazonaws.com`, do an `sts:` action.
    pub fn trusts(&self, service: &str, action: &str) -> Option<bool> {
        any(self
            .trust
            .iter()
            .map(|statement| both(statement.names_service(service), || statement.allows(action))))
    }

    /// Whether it certainly has the AWS managed policy of this name.
    pub fn has_policy(&self, name: &str) -> bool {
        self.managed.iter().any(|attached| attached.eq_ignore_ascii_case(name))
    }

    /// Whether it has one of these AWS managed `policies`, or is otherwise allowed all of `actions`.
    pub fn may(&self, policies: &[&str], actions: &[&str]) -> Option<bool> {
        if policies.iter().any(|name| self.has_policy(name)) {
            return Some(true);
        }
        let granted =
            actions.iter().fold(Some(true), |all, action| both(all, || self.allows(action)));
        let is_new = |name: &&str| eksynth_aws::catalog::managed_policy(name).is_none();
        let sure =
            || self.complete && !self.resource.is_handed_over() && !self.managed.iter().any(is_new);
        granted.filter(|granted| *granted || sure())
    }

    fn allows(&self, action: &str) -> Option<bool> {
        let covers = |prefixes: &[&str]| prefixes.iter().any(|prefix| action.starts_with(prefix));
        let blanket = BLANKET_POLICIES
            .iter()
            .any(|(name, prefixes)| self.has_policy(name) && covers(prefixes));
        let own = self.documents.iter().flat_map(|document| statements(*document));
        any(std::iter::once(Some(blanket)).chain(own.map(|statement| statement.allows(action))))
    }

    /// Where to report what it lacks: its own `property` if the user's stack creates it, and
    /// else `user`, the value that names it.
    pub fn site(&self, property: &'a str, user: Resource<'a>, name: Val<'a>) -> Val<'a> {
        if self.resource.stack.number == user.stack.number {
            self.resource.get(property)
        } else {
            name
        }
    }
}
