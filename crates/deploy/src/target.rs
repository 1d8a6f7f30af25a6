use std::collections::HashMap;
use std::time::Duration;

use eksynth_core::{StackArtifact, Template};
use futures_util::FutureExt;

use crate::{
    Answer, Connection, Connector, DeployedStack, Error, Event, Observer, Question, Result,
};

/// One stack being worked on: where it lives, and who hears about it.
#[derive(Clone, Debug)]
pub(crate) struct Target<'a> {
    pub artifact: &'a StackArtifact,
    pub aws: Connection,
    pub observer: &'a dyn Observer,
}

impl<'a> Target<'a> {
    /// Connects for every stack, so that one wrong account stops them all before any write.
    pub async fn all(
        stacks: &[&'a StackArtifact],
        connector: &mut Connector,
        observer: &'a dyn Observer,
    ) -> Result<Vec<Self>> {
        let (mut targets, mut places) = (Vec::new(), HashMap::new());
        for &artifact in stacks {
            let connected = until_interrupted(observer, connector.connect(artifact)).await;
            let target = Self { artifact, aws: connected.ok_or_else(interrupted)??, observer };
            let (name, place) = (target.name(), target.place());
            if let Some(other) = places.insert(place.clone(), name) {
                return Err(Error::refused(format!("{other} and {name} are both {place}"))
                    .with_help("give each its own `stackName`, `account` or `region`"));
            }
            targets.push(target);
        }
        Ok(targets)
    }

    pub fn name(&self) -> &'a str {
        &self.artifact.name
    }

    pub fn place(&self) -> String {
        self.place_of(&self.artifact.stack_name)
    }

    /// Names a stack beside this one, such that no other in any account has the same words.
    pub fn place_of(&self, stack_name: &str) -> String {
        let (account, region) = (self.aws.account(), self.aws.region());
        format!("stack {stack_name} in account {account}, {region}")
    }

    pub fn role(&self) -> Option<String> {
        self.artifact.settings.deploy_role_arn.clone()
    }

    pub async fn read(&self) -> Result<Option<DeployedStack>> {
        self.aws.stack(&self.artifact.stack_name).await
    }

    /// The paths of the resources that the stack has or is about to have.
    pub fn paths(&self, deployed: Option<&Template>) -> Paths {
        Paths::of(deployed.into_iter().chain([&self.artifact.template]))
    }

    /// Like [`paths`](Self::paths). They only make reports easier to read, so this cannot fail.
    pub async fn paths_in(&self, stack: &DeployedStack) -> Paths {
        self.paths(self.aws.submitted_template(stack).await.ok().as_ref())
    }

    pub fn notify(&self, event: Event<'_>) {
        self.observer.notify(self.name(), event);
    }

    pub fn note(&self, text: impl AsRef<str>) {
        self.notify(Event::Note(text.as_ref()));
    }

    pub fn warn(&self, text: impl AsRef<str>) {
        self.notify(Event::Warning(text.as_ref()));
    }

    pub async fn ask(&self, question: Question<'_>) -> Answer {
        ask(self.observer, question).await
    }

    /// Fails once the user has asked to stop. It stands before each write.
    pub fn carry_on(&self) -> Result<()> {
        self.observer.interrupted().now_or_never().map_or(Ok(()), |()| Err(interrupted()))
    }
}

pub(crate) async fn ask(observer: &dyn Observer, question: Question<'_>) -> Answer {
    let asked = async { observer.ask(question).await };
    until_interrupted(observer, asked).await.unwrap_or(Answer::No)
}

pub(crate) async fn until_interrupted<T>(
    observer: &dyn Observer,
    work: impl Future<Output = T>,
) -> Option<T> {
    tokio::select! {
        biased;
        () = observer.interrupted() => None,
        result = Box::pin(work) => Some(result),
    }
}

pub(crate) fn interrupted() -> Error {
    Error::refused("interrupted; nothing more was started")
}

/// A name for a change set or a request that no other run will pick.
pub(crate) fn unique_name() -> String {
    // The standard library's hash keys come from the operating system, whereas a generator that
    // is seeded by the clock could repeat itself in two containers.
    use std::hash::{BuildHasher, RandomState};
    format!("eksynth-{:016x}", RandomState::new().hash_one(()))
}

/// Construct paths by logical ID.
#[derive(Debug, Default)]
pub(crate) struct Paths(HashMap<String, String>);

impl Paths {
    fn of<'t>(templates: impl Iterator<Item = &'t Template>) -> Self {
        let paths = templates.flat_map(|template| {
            let ids = template.resources().keys();
            ids.map(|id| (id.to_owned(), template.path_of(id).unwrap_or(id).to_owned()))
        });
        Self(paths.collect())
    }

    pub fn get<'p>(&'p self, logical_id: &'p str) -> &'p str {
        self.0.get(logical_id).map_or(logical_id, String::as_str)
    }

    /// The logical IDs among `names` and those whose path is among them.
    pub fn logical_ids(&self, names: &[String]) -> Vec<String> {
        let named = |(id, path): &(&String, &String)| names.contains(id) || names.contains(path);
        let mut ids: Vec<_> = self.0.iter().filter(named).map(|(id, _)| id.clone()).collect();
        ids.sort();
        ids
    }
}

/// Pauses between polls: short at first, so that quick work is seen to end quickly, and then
/// long enough for many stacks to share an account's request quota.
#[derive(Debug)]
pub(crate) struct Pace(Duration);

impl Pace {
    const FIRST: Duration = Duration::from_millis(25);
    const LONGEST: Duration = Duration::from_secs(5);

    pub fn new() -> Self {
        Self(Self::FIRST)
    }

    pub async fn pause(&mut self) {
        tokio::time::sleep(self.0.mul_f32(1.0 - fastrand::f32() / 5.0)).await;
        self.0 = self.0.mul_f32(1.4).min(Self::LONGEST);
    }

    pub fn slow_down(&mut self) {
        self.0 = (self.0 * 2).min(Self::LONGEST);
    }
}
