pub(crate) mod instances;
pub(crate) mod names;
pub(crate) mod schemas;
