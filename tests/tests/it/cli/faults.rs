//! What goes wrong around the program: disks, pipes, other runs and hostile text.

use std::process::Stdio;

use eksynth_tests::{Outcome, Project};

use super::{ONE_CLUSTER, THREE_STACKS, assert_has, names};

#[test]
#[cfg(unix)]
fn a_write_that_runs_out_of_room_leaves_the_earlier_output_whole() {
    let project = Project::with_config(ONE_CLUSTER);
    project.run(&["synth"]).success();
    let contents = || {
        let names = names(&project, "eksynth.out").into_iter();
        names.map(|name| (project.read(format!("eksynth.out/{name}")), name)).collect::<Vec<_>>()
    };
    let earlier = contents();

    project.write("eksynth.yaml", THREE_STACKS);
    let stderr = super::shell(&project, "trap '' XFSZ; ulimit -f 4; eksynth synth").exits(1).stderr;
    assert_has(&stderr, "error[unwritable-assembly]");
    assert_has(&stderr, "free some space");
    assert_eq!(contents(), earlier);
}

#[test]
#[cfg(unix)]
fn a_read_only_folder_is_a_clear_error() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    let project = Project::with_config(ONE_CLUSTER);
    project.run(&["synth"]).success();
    let set_mode =
        |name, mode| fs::set_permissions(project.path(name), Permissions::from_mode(mode));
    let mut command = project.eksynth(&["synth"]);
    // Permissions do not bind root, so root runs a copy that the user `nobody` can reach.
    if project.path("").metadata().unwrap().uid() == 0 {
        Outcome::of(project.command("cp").arg(eksynth_tests::binary()).arg("copy")).success();
        ["..", "", "copy", "eksynth.yaml"].into_iter().for_each(|it| set_mode(it, 0o755).unwrap());
        command = project.command(project.path("copy"));
        command.arg("synth").uid(65534);
    }
    project.write("eksynth.yaml", THREE_STACKS);
    set_mode("eksynth.out", 0o555).unwrap();
    let outcome = Outcome::of(&mut command);
    set_mode("eksynth.out", 0o755).unwrap();
    assert_has(&outcome.exits(1).stderr, "make the folder writable");
    assert_eq!(
        names(&project, "eksynth.out"),
        ["demo.template.json", "manifest.json", "tree.json"]
    );
}

#[test]
fn a_closed_pipe_changes_no_exit_code() {
    let project = Project::with_config(ONE_CLUSTER);
    project.write("bad.yaml", "regoin: x");
    let cases = [
        ("synth --stdout", 0),
        ("synth", 0),
        ("tree", 0),
        ("schema", 0),
        ("explain", 0),
        ("completions zsh", 0),
        ("--help", 0),
        ("check bad.yaml", 1),
        ("synth -f bad.yaml", 1),
    ];
    for (line, code) in cases {
        let (_, closed) = std::io::pipe().unwrap();
        let mut command = project.eksynth(&line.split(' ').collect::<Vec<_>>());
        let status = command.stdout(closed.try_clone().unwrap()).stderr(closed).status().unwrap();
        assert_eq!(status.code(), Some(code), "{line}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_result_that_is_lost_on_a_full_disk_is_a_failure() {
    let project = Project::with_config(ONE_CLUSTER);
    let outcome = super::shell(&project, "eksynth synth --stdout > /dev/full").exits(1);
    assert_has(&outcome.stderr, "cannot write to standard output: No space left");
}

#[test]
fn runs_at_once_leave_the_whole_output_of_one() {
    let project = Project::with_config(ONE_CLUSTER);
    project.write("three.yaml", THREE_STACKS);
    let start =
        |file| project.eksynth(&["synth", "-f", file]).stderr(Stdio::null()).spawn().unwrap();
    let runs: Vec<_> =
        ["eksynth.yaml", "three.yaml"].into_iter().cycle().take(8).map(start).collect();
    assert!(runs.into_iter().all(|mut run| run.wait().unwrap().success()));

    let assembly = eksynth::Assembly::read(project.path("eksynth.out")).unwrap();
    assert_eq!(names(&project, "eksynth.out").len(), assembly.stacks().len() + 2);
}

#[test]
fn a_stack_name_cannot_write_outside_the_folder() {
    let project = Project::with_config(&ONE_CLUSTER.replace("demo:", "../escape:"));
    assert_has(&project.run(&["synth"]).exits(1).stderr, "invalid-stack-name");
    assert_eq!(names(&project, ""), ["eksynth.yaml"]);
}

#[test]
fn an_edited_manifest_reaches_no_file_outside_the_folder() {
    let project = Project::with_config(ONE_CLUSTER);
    project.run(&["synth"]).success();
    project.write("other.json", "kept");
    let manifest = project.read("eksynth.out/manifest.json");
    project.write("eksynth.out/manifest.json", manifest.replace("demo.template", "../other"));
    let stderr = project.run(&["tree", "--app", "eksynth.out"]).exits(1).stderr;
    assert_has(&stderr, "lies outside");
    project.run(&["synth"]).success();
    assert_eq!(project.read("other.json"), "kept");
}

#[test]
#[cfg(unix)]
fn input_without_end_is_refused_at_the_size_limit() {
    let outcome = super::shell(&Project::new(), "yes | eksynth synth -f -").exits(1);
    assert_has(&outcome.stderr, "error[file-limit]: <stdin> is larger than 16 MiB");
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let hazards = r"\e[2J\a\x9b\u202e";
    let group = format!("general: {{id: \"x{hazards}\"}}");
    let project = Project::with_config(&ONE_CLUSTER.replace("general: {}", &group));
    project.write("bad.yaml", format!("{ONE_CLUSTER}\"{hazards}\": 1\n"));
    project.write("raw.yaml", "a: \x1b[2J\u{9b}\n");
    let eksctl = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: a}";
    project.write("eksctl.yaml", format!("{eksctl}\n\"{hazards}\": 1\n"));
    let lines = [
        "convert --lossy eksctl.yaml",
        "tree",
        "tree --format mermaid",
        "tree --format dot",
        "check bad.yaml raw.yaml",
        "check bad.yaml raw.yaml --message-format json",
        "check bad.yaml raw.yaml --message-format sarif",
        "check bad.yaml raw.yaml --message-format github",
        "synth -f \x1b[2J",
        "synth \x1b[2J",
        "explain \x1b]0;2J\x07",
    ];
    for line in lines {
        // With colour forced nothing is stripped on the way out, as on a terminal.
        let mut command = project.eksynth(&line.split(' ').collect::<Vec<_>>());
        let outcome = Outcome::of(command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1"));
        let text = outcome.stdout + &outcome.stderr;
        assert_has(&text, "2J");
        assert!(
            !text.contains("\x1b[2J") && !text.contains(['\x07', '\u{9b}', '\u{202e}']),
            "{text:?}"
        );
    }
}
