//! What each fuzz target does with its input, and what it starts from.
//!
//! The end-to-end tests include this file, so it is compiled and run without the fuzzer too.

mod assemblies;
mod aws_replies;
mod charts;
mod clusters;
mod configs;
mod editor;
mod oracles;
mod seeds;
mod templates;

use std::collections::BTreeSet;
use std::fs;

pub struct Target {
    pub name: &'static str,
    /// Panics at a fault, and says whether the reader made something of the input.
    pub run: fn(&[u8]) -> bool,
    pub seeds: fn() -> Vec<String>,
    /// Text whose words mean something to the reader, besides the seeds.
    vocabulary: fn() -> Vec<String>,
}

pub static TARGETS: &[Target] = &[
    Target {
        name: "config",
        run: configs::config,
        seeds: seeds::configs,
        vocabulary: || vec![eksynth_config::json_schema()],
    },
    Target {
        name: "variables",
        run: configs::variables,
        seeds: || seeds::read("fuzz/seeds/variables", "txt"),
        vocabulary: || vec![eksynth_config::json_schema()],
    },
    Target {
        name: "lock",
        run: configs::lock,
        seeds: seeds::locks,
        vocabulary: || seeds::read("crates/config/src/lookups", "rs"),
    },
    Target {
        name: "manifest",
        run: configs::manifest,
        seeds: || seeds::read("fuzz/seeds/manifest", "txt"),
        vocabulary: || seeds::read("crates/eks/src/kubernetes", "rs"),
    },
    Target {
        name: "eksctl",
        run: configs::eksctl,
        seeds: seeds::eksctl_files,
        vocabulary: || seeds::read("crates/config/src/convert", "rs"),
    },
    Target {
        name: "template",
        run: templates::template,
        seeds: seeds::templates,
        vocabulary: || seeds::read("crates/analysis/fixtures/rules", "yaml"),
    },
    Target {
        name: "parameters",
        run: templates::parameters,
        seeds: || seeds::read("fuzz/seeds/parameters", "txt"),
        vocabulary: seeds::configs,
    },
    Target {
        name: "user_data",
        run: templates::user_data,
        seeds: seeds::user_data,
        vocabulary: || {
            [
                seeds::read("crates/analysis/src/model", "rs"),
                seeds::read("crates/aws/src/catalog", "rs"),
            ]
            .concat()
        },
    },
    Target {
        name: "addon_settings",
        run: templates::addon_settings,
        seeds: || seeds::read("fuzz/seeds/addon_settings", "txt"),
        vocabulary: || seeds::read("crates/aws/src/catalog", "txt"),
    },
    Target {
        name: "assembly",
        run: assemblies::assembly,
        seeds: assemblies::manifests,
        vocabulary: || seeds::read("crates/driver/src/assembly", "rs"),
    },
    Target {
        name: "replies",
        run: clusters::replies,
        seeds: || seeds::read("fuzz/seeds/replies", "txt"),
        vocabulary: || seeds::read("crates/analysis/src/live", "rs"),
    },
    Target {
        name: "kubeconfig",
        run: clusters::kubeconfig,
        seeds: || seeds::read("fuzz/seeds/kubeconfig", "txt"),
        vocabulary: || seeds::read("crates/kube/src/kubeconfig", "rs"),
    },
    Target {
        name: "chart_folder",
        run: charts::folder,
        seeds: charts::listings,
        vocabulary: || seeds::read("crates/eks/src/kubernetes", "rs"),
    },
    Target {
        name: "chart_archive",
        run: charts::archive,
        seeds: charts::listings_and_archives,
        vocabulary: || seeds::read("crates/kube/src/helm", "rs"),
    },
    Target {
        name: "aws_replies",
        run: aws_replies::exchange,
        seeds: aws_replies::exchanges,
        vocabulary: || {
            let folders = ["", "/lookups", "/lookups/account", "/protocol"];
            folders.map(|it| seeds::read(&format!("crates/client/src{it}"), "rs")).concat()
        },
    },
    Target {
        name: "editor",
        run: editor::session,
        seeds: || seeds::read("fuzz/seeds/editor", "txt"),
        vocabulary: || {
            [seeds::read("crates/lsp/tests/it", "rs"), seeds::read("crates/lsp/src/choices", "rs")]
                .concat()
        },
    },
];

/// Pieces of syntax that no word covers.
#[rustfmt::skip]
const SYNTAX: &[&str] = &[
    "&a ", "*a", "<<: ", "---\n", ": |\n", ": >-\n", "? ", "!!str ", "!Ref ", "!Sub ", "!GetAtt ", "!If [",
    "!Select [", "!Var ", "${var.", "!Cidr [", "{}", "[]", "${", "${!", "{{resolve:", "\\u0000", "\\e", "\r\n",
    "\u{feff}", "\u{a0}", "\u{e9}", "\u{201c}", "\u{e000}", "-1", "4294967296", "9223372036854775807", "1e999",
    "/0", "/32", "::/0", "null", "[[]]", "\n  ", "- ", ": ", " #", "`", "\u{1f680}", "\u{2028}", "&#0;", "&amp;",
    "<![CDATA[", "]]>", "<!--", "<item>", "</item>", "<member/>", " xsi:nil=\"true\"",
];

impl Target {
    pub fn named(name: &str) -> &'static Self {
        TARGETS.iter().find(|target| target.name == name).expect("each binary has a target")
    }

    /// Writes the seeds to `fuzz/corpus/NAME`, and a dictionary to `fuzz/corpus/NAME.dict`.
    pub fn write_corpus(&self) {
        let folder = seeds::root().join("fuzz/corpus").join(self.name);
        fs::create_dir_all(&folder).expect("the folder can be made");
        for (index, seed) in (self.seeds)().iter().enumerate() {
            fs::write(folder.join(format!("seed-{index}")), seed).expect("the folder is writable");
        }
        fs::write(folder.with_extension("dict"), self.dictionary())
            .expect("the folder is writable");
    }

    pub fn dictionary(&self) -> String {
        let texts = [(self.seeds)(), (self.vocabulary)()].concat();
        let ends_word = |c: char| !c.is_ascii_alphanumeric() && !"-_./:".contains(c);
        let words = texts.iter().flat_map(|text| text.split(ends_word));
        let words = words.map(|word| word.trim_end_matches([':', '.']));
        // In prose and code, the words that a reader knows are seldom all in lower case.
        let is_telling = |word: &&str| {
            (3..64).contains(&word.len()) && !word.bytes().all(|byte| byte.is_ascii_lowercase())
        };
        let entries: BTreeSet<_> = words.filter(is_telling).chain(SYNTAX.iter().copied()).collect();
        let in_hex = |entry: &str| entry.bytes().map(|byte| format!("\\x{byte:02x}")).collect();
        entries.into_iter().map(in_hex).map(|entry: String| format!("\"{entry}\"\n")).collect()
    }
}
