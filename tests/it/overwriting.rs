//! Output replaces an earlier result, and never a file of a kind that ranchpath reads.

use std::fs;
use std::path::Path;
use std::process::Output;

use tempfile::TempDir;

use crate::support::{for_each_in_parallel, ranchpath, text};
use crate::user::User;

const ESTATE: &str = include_str!("../../assets/rke1-windows.toml");
const OVERLAY: &str = include_str!("../format-1/overlay/next.toml");
const MANIFEST: &str = include_str!("../manifests/web.yaml");

/// Every command that takes `-o`, in each of its formats.
const WRITERS: [(&str, &[&str]); 10] = [
    ("plan in/estate.toml", &["text", "markdown", "json"]),
    ("check in/estate.toml in/steps.txt", &["text", "markdown", "json"]),
    ("status in/estate.toml", &["text", "markdown", "json", "ics"]),
    ("common eks aks", &["text", "markdown", "json"]),
    ("matrix rke2", &["text", "markdown", "json"]),
    ("matrix", &["text"]),
    ("data", &["text", "markdown", "json"]),
    ("scan in/web.yaml in/stack --to rke2:1.30:windows=2022", &["text", "markdown", "json", "sarif"]),
    ("import in/nodes.txt --name shop", &["toml", "json"]),
    ("import in/nodes.txt --name edge --into in/estate.toml", &["toml", "json"]),
];

/// Every kind of file that ranchpath reads, under its usual name and under one that hides its kind.
fn inputs() -> Vec<(&'static str, Vec<u8>)> {
    let sample = |name: &str| fs::read(Path::new("tests/samples").join(name)).unwrap();
    let wide = format!("\u{feff}{ESTATE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    vec![
        ("prod.toml", ESTATE.into()),
        ("prod", ESTATE.into()),
        ("wide.txt", wide),
        ("broken.toml", "[rancher\nversion = 2.8".into()),
        ("broken.txt", format!("Our clusters\n{ESTATE}").into()),
        ("newer.toml", "format = 2\n".into()),
        ("ours.toml", OVERLAY.into()),
        ("ours.bak", OVERLAY.into()),
        ("web.yaml", MANIFEST.into()),
        ("web.txt", MANIFEST.into()),
        ("template.yml", "{{ include \"web\" . }}".into()),
        ("job.json", include_str!("../manifests/one-line.json").into()),
        ("docker-compose.yml", include_str!("../compose/shop/docker-compose.yml").into()),
        ("docker-compose.yml.orig", "web:\n  image: nginx\n".into()),
        ("state.db", b"SQLite format 3\0".into()),
        ("ca.pem", "-----BEGIN CERTIFICATE-----\n".into()),
        ("cluster.yml", sample("rke1-cluster.yml")),
        ("nodes.txt", sample("nodes-rke2-windows-wide.txt")),
        ("helm.txt", sample("helm-list.txt")),
        ("helm.json", sample("helm-list.json")),
        ("clusters.csv", b"name;version;owner\nshop;v1.30.1+k3s1;M\xfcller\n".into()),
        ("sheet.txt", "name\tversion\nshop\tv1.30.1+k3s1\n".into()),
        ("steps.txt", "rancher 2.5.17\nshop 1.20\n".into()),
        ("ticket.md", "# Ticket\n\n1. rancher 2.5.17\n2. prepare shop no-such-gate\n".into()),
        ("index.yaml", "entries: {rancher: [{version: 2.14.3}]}".into()),
        ("data.json", r#"{"k3s": {"releases": []}}"#.into()),
        ("data.json.gz", b"\x1f\x8b\x08\0".into()),
    ]
}

fn workplace() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("in/stack")).unwrap();
    for (name, contents) in [
        ("estate.toml", ESTATE),
        ("steps.txt", "rancher 2.5.17"),
        ("web.yaml", MANIFEST),
        ("stack/docker-compose.yml", include_str!("../compose/shop/docker-compose.yml")),
        ("nodes.txt", "a Ready control-plane 1d v1.30.1+k3s1"),
    ] {
        fs::write(folder.path().join("in").join(name), contents).unwrap();
    }
    folder
}

fn run(folder: &TempDir, arguments: &str) -> Output {
    ranchpath(arguments).current_dir(folder).output().unwrap()
}

#[test]
fn no_command_replaces_any_kind_of_input() {
    let diff = "scan in/web.yaml --from rke2:1.30 --to rke2:1.30:windows=2022";
    let named =
        WRITERS.iter().flat_map(|(command, formats)| formats.iter().map(move |it| format!("{command} --format {it}")));
    let commands: Vec<String> = named.chain([format!("{diff} --diff"), format!("{diff} --fix")]).collect();
    for_each_in_parallel(&commands, |command| {
        let folder = workplace();
        for (name, contents) in inputs() {
            fs::write(folder.path().join(name), &contents).unwrap();
            let output = run(&folder, &format!("{command} -o {name}"));
            assert_eq!(output.status.code(), Some(2), "{command} -o {name}: {}", text(&output.stderr));
            assert!(text(&output.stderr).contains(&format!("error: {name}: ")), "{command}: {}", text(&output.stderr));
            assert_eq!(fs::read(folder.path().join(name)).unwrap(), contents, "{command} -o {name}");
        }
        assert_eq!(fs::read_to_string(folder.path().join("in/web.yaml")).unwrap(), MANIFEST);
        assert_eq!(fs::read_to_string(folder.path().join("in/estate.toml")).unwrap(), ESTATE);
    });
}

#[test]
fn nor_does_the_app() {
    let folder = tempfile::tempdir().unwrap();
    for (name, contents) in inputs() {
        let path = folder.path().join(name);
        fs::write(&path, &contents).unwrap();
        User::example("rke1-windows")
            .press("e")
            .paste(path.display())
            .press("<Enter>")
            .misses("Replace the file?")
            .press("y");
        // Another estate may be replaced, once the user has agreed.
        if !name.starts_with("prod") && !["wide.txt", "broken.txt"].contains(&name) {
            User::new(None)
                .press("n2.8.5<Enter><Esc><C-s>")
                .paste(path.display())
                .press("<Enter>")
                .sees("Save the estate");
        }
        assert_eq!(fs::read(&path).unwrap(), contents, "{name}");
    }
}

#[test]
fn any_result_may_replace_an_earlier_one_that_the_command_does_not_read() {
    let folder = workplace();
    fs::write(folder.path().join("result"), "").unwrap();
    let results = WRITERS.iter().flat_map(|(command, formats)| formats.iter().map(move |format| (command, format)));
    let reports = results
        .filter(|(_, format)| **format != "toml")
        .map(|(command, format)| format!("{command} --format {format}"));
    let patch = "scan in/web.yaml --from rke2:1.30 --to rke2:1.30:windows=2022 --diff";
    for command in reports.chain([patch.into(), "plan in/estate.toml --format json".into()]) {
        let output = run(&folder, &format!("{command} -o result"));
        assert!(output.status.code() < Some(2), "{command}: {}", text(&output.stderr));
        assert!(text(&output.stderr).contains("Wrote result"), "{command}");
    }
    let plan = fs::read(folder.path().join("result")).unwrap();
    assert_eq!(run(&folder, "check result -o result").status.code(), Some(2));
    #[cfg(target_os = "linux")]
    {
        let mut check = std::process::Command::new(env!("CARGO_BIN_EXE_ranchpath"));
        check.args(["check", "-", "-o", "result"]).stdin(fs::File::open(folder.path().join("result")).unwrap());
        assert_eq!(check.current_dir(&folder).output().unwrap().status.code(), Some(2));
    }
    assert_eq!(fs::read(folder.path().join("result")).unwrap(), plan);
}

#[test]
fn an_extension_that_promises_another_format_is_refused_with_the_formats_that_there_are() {
    let folder = workplace();
    let plan = ["pdf", "HTML", "docx", "xlsx", "yaml", "sarif", "tsv", "toml"]
        .map(|it| ("plan in/estate.toml", it, "text, markdown, json, csv or ics"));
    let others = [
        ("status in/estate.toml", "sarif", "text, markdown, json or ics"),
        ("scan in/web.yaml --to 1.30", "ics", "text, markdown, json or sarif"),
        ("scan in/web.yaml --to 1.30 --diff", "json", "patch or diff"),
        ("import in/nodes.txt", "csv", "toml or json"),
    ];
    for (command, extension, formats) in plan.into_iter().chain(others) {
        let output = run(&folder, &format!("{command} -o new.{extension}"));
        assert!(output.status.code() == Some(2) && text(&output.stderr).contains(formats), "{command}: {output:?}");
        assert!(!folder.path().join(format!("new.{extension}")).exists());
    }
    for (arguments, name, start) in [
        ("plan in/estate.toml", "plan.log", "Goal:"),
        ("plan in/estate.toml", "tmp.Ab3xQ9", "Goal:"),
        ("plan in/estate.toml --format markdown", "plan.html", "# Upgrade plan"),
        ("import in/nodes.txt", "estate.json", "{"),
    ] {
        run(&folder, &format!("{arguments} -o {name}"));
        assert!(fs::read_to_string(folder.path().join(name)).unwrap().starts_with(start), "{name}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_pipe_or_a_device_is_written_to() {
    let folder = workplace();
    for command in ["plan in/estate.toml", "matrix", "import in/nodes.txt"] {
        let expected = run(&folder, command).stdout;
        for (path, printed) in [("/dev/stdout", &expected[..]), ("/dev/fd/1", &expected), ("/dev/null", b"")] {
            let output = run(&folder, &format!("{command} -o {path}"));
            assert!(output.status.success() && output.stdout == printed, "{command} -o {path}: {output:?}");
        }
    }
    let log = folder.path().join("log");
    fs::write(&log, "earlier\n").unwrap();
    let mut matrix = std::process::Command::new(env!("CARGO_BIN_EXE_ranchpath"));
    matrix.args(["matrix", "-o", "/dev/stdout"]).stdout(fs::File::options().append(true).open(&log).unwrap());
    assert!(matrix.status().unwrap().success());
    assert_eq!(fs::read(&log).unwrap(), [b"earlier\n".into(), run(&folder, "matrix").stdout].concat());
}
