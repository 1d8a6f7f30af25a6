//! Charts, as folders and as archives.
//!
//! A listing stands for a chart's files. Each starts with a line `==> PATH`.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;

use eksynth::Json;
use eksynth_aws::contract::{Chart, ChartPath, KubernetesPlan};
use eksynth_document::Document;
use eksynth_driver::synth_config;
use flate2::Compression;
use flate2::write::GzEncoder;
use tar::Header;

use super::oracles::show;
use super::seeds;

const FILE_MARK: &str = "==> ";
const BLOCK_SIZE: usize = 512;

pub fn listings() -> Vec<String> {
    seeds::read("fuzz/seeds/chart", "txt")
}

pub fn listings_and_archives() -> Vec<String> {
    let pack = |listing: &String| String::from_utf8(packed(&files(listing.as_bytes())));
    let archives: Result<_, _> = listings().iter().map(pack).collect();
    [listings(), archives.expect("a tar of text is text")].concat()
}

/// The files of a listing. Those whose paths would lead out of the chart are left out.
fn files(listing: &[u8]) -> BTreeMap<ChartPath, Vec<u8>> {
    let mut files: Vec<(String, Vec<u8>)> = Vec::new();
    for line in listing.split_inclusive(|byte| *byte == b'\n') {
        if let Some(path) = line.strip_prefix(FILE_MARK.as_bytes()) {
            files.push((String::from_utf8_lossy(path).trim_end().into(), Vec::new()));
        } else if let Some((_, content)) = files.last_mut() {
            content.extend(line);
        }
    }
    files.into_iter().filter_map(|(path, content)| Some((path.try_into().ok()?, content))).collect()
}

pub fn folder(input: &[u8]) -> bool {
    let project = tempfile::tempdir().expect("a folder can be made");
    let mut written = files(input);
    // A path may be too long, or lead through another file.
    written.retain(|path, content| {
        let path = project.path().join("chart").join(path.as_str());
        let folder = path.parent().expect("it is in the chart");
        fs::create_dir_all(folder).and_then(|()| fs::write(&path, content)).is_ok()
    });
    let name = project.path().join("eksynth.yaml");
    let config = Document::read(name.to_string_lossy(), seeds::text("with-chart.yaml").as_bytes());
    let assembly = match synth_config(config.expect("it is YAML"), None, &[]) {
        Ok(assembly) => assembly,
        Err(report) => return show(&report),
    };

    let plans = KubernetesPlan::of(&assembly.stacks()[0]).expect("a deploy can read the plan");
    let release = plans[0].steps.iter().find_map(|step| step.release()).expect("it is planned");
    let Chart::Folder(carried) = &release.chart else { panic!("the chart is not carried") };
    for (path, file) in &carried.files {
        assert_eq!(written.get(path), Some(&file.0), "{path:?} has changed");
    }
    let ignores_some = written.keys().any(|path| path.as_str() == ".helmignore");
    for path in written.keys().filter(|path| !path.as_str().contains(".git")) {
        assert!(ignores_some || carried.files.contains_key(path), "{path:?} is lost");
    }
    show(assembly.warnings())
}

/// The input is a listing, or else an archive that is not compressed.
pub fn archive(input: &[u8]) -> bool {
    let read = |tar: &[u8]| {
        let mut gzip = GzEncoder::new(Vec::new(), Compression::none());
        gzip.write_all(tar).expect("memory is writable");
        eksynth_kube::definitions_in_archive(&gzip.finish().expect("memory is writable"))
    };
    if !input.starts_with(FILE_MARK.as_bytes()) {
        return read(&with_checksums(input)).is_ok();
    }
    let files = files(input);
    let found = read(&packed(&files)).expect("the archive is sound");
    let name = |object: &Json| object["metadata"]["name"].as_str().map(str::to_owned);
    for (path, content) in files.iter().filter(|(path, _)| path.as_str().starts_with("crds/")) {
        // The reader of users' manifests shares no code for splitting a file with that of charts.
        let documents = Document::read_manifest(path.as_str(), content).unwrap_or_default();
        for object in documents.iter().map(Document::to_json) {
            let is_definition = object["kind"] == "CustomResourceDefinition";
            if is_definition && name(&object).is_some() && object["items"].is_null() {
                assert!(found.iter().any(|it| name(it) == name(&object)), "{object} is lost");
            }
        }
    }
    true
}

fn packed(files: &BTreeMap<ChartPath, Vec<u8>>) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (path, content) in files {
        let mut header = Header::new_gnu();
        header.set_size(content.len() as u64);
        let path = format!("shop/{}", path.as_str());
        tar.append_data(&mut header, path, &content[..]).expect("the path descends");
    }
    tar.into_inner().expect("memory is writable")
}

/// Without this, next to no change of a header would get past its checksum.
fn with_checksums(tar: &[u8]) -> Vec<u8> {
    let mut tar = tar.to_vec();
    for block in tar.chunks_exact_mut(BLOCK_SIZE) {
        let mut header = Header::from_byte_slice(block).clone();
        if header.as_gnu().is_some() || header.as_ustar().is_some() {
            header.set_cksum();
            block.copy_from_slice(header.as_bytes());
        }
    }
    tar
}
