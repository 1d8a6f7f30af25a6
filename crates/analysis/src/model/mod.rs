//! Typed views of what a template describes, built when a rule first asks and then kept.

#[derive(Default)]
pub(crate) struct StackModel<'a>(std::marker::PhantomData<&'a ()>);

#[derive(Default)]
pub(crate) struct ResourceModel<'a>(std::marker::PhantomData<&'a ()>);
