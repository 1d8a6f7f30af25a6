//! Development tasks, run as `cargo xtask TASK`.

mod addon_schemas;
mod api;
mod bench;
mod codegen;
mod test;
mod tools;
mod workspace;

use anyhow::{Result, bail};

const USAGE: &str = "\
usage: cargo xtask TASK

  addon-schemas DIR   rewrite the catalog's table of add-on settings from a copy of their schemas
  api [PAGES]         record the API of a release, from this checkout or from rustdoc's pages
  bench [PART]...     run the benchmark, or only the named parts
  codegen [--check]   regenerate crates/aws/src/generated, or check that it is fresh
  test [STEP]...      install the tools, then run every check and test, or only some
  tools               only install the tools";

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match arguments[..] {
        ["addon-schemas", data] => addon_schemas::write(data),
        ["api"] => api::record(None),
        ["api", pages] => api::record(Some(pages)),
        ["bench", ref parts @ ..] => bench::run_parts(parts),
        ["codegen"] => codegen::write(),
        ["codegen", "--check"] => codegen::check(),
        ["test", ref steps @ ..] => test::run_steps(steps),
        ["tools"] => tools::install_all(),
        _ => bail!("{USAGE}"),
    }
}
