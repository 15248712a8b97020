//! The real program in a pseudo-terminal.

#![cfg(unix)]

use std::io::{Read, Write};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use tempfile::TempDir;

use crate::support::{AS_OF, NO_DATA, plan_of};
use crate::user::{ENTER_WINDOWS_SHOP, keys};

/// Only a hung program takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

const PROGRAM: &str = env!("CARGO_BIN_EXE_ranchpath");

pub struct Terminal {
    pub emulator: vt100::Parser,
    pub folder: TempDir,
    master: Box<dyn MasterPty + Send>,
    /// The line discipline before the program started.
    cooked: String,
    child: Box<dyn Child + Send + Sync>,
    input: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
}

fn bytes(key: KeyEvent) -> String {
    match key.code {
        KeyCode::Char(letter) if key.modifiers == KeyModifiers::CONTROL => char::from(letter as u8 & 0x1f).into(),
        KeyCode::Char(character) => character.into(),
        KeyCode::Enter => "\r".into(),
        KeyCode::Home => "\x1b[H".into(),
        KeyCode::Tab => "\t".into(),
        KeyCode::Up => "\x1b[A".into(),
        KeyCode::Down => "\x1b[B".into(),
        KeyCode::Right => "\x1b[C".into(),
        other => panic!("no bytes are known for {other}"),
    }
}

impl Terminal {
    /// Starts the app, without an estate, in an empty folder.
    pub fn start(cols: u16, rows: u16) -> Self {
        Self::start_with(cols, rows, None)
    }

    /// The same, with a folder of programs as its whole PATH.
    pub fn start_with(cols: u16, rows: u16, tools: Option<&std::path::Path>) -> Self {
        let mut command = CommandBuilder::new(PROGRAM);
        command.args(["--as-of", AS_OF]);
        command.env("PATH", tools.unwrap_or(NO_DATA.as_ref()));
        let mut terminal = Self::spawn(cols, rows, command);
        terminal.awaits("q quit");
        terminal
    }

    fn spawn(cols: u16, rows: u16, mut command: CommandBuilder) -> Self {
        let pair = native_pty_system().openpty(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        let (folder, cooked) = (tempfile::tempdir().unwrap(), format!("{:?}", pair.master.get_termios()));
        command.cwd(command.get_cwd().map_or(folder.path().into(), Clone::clone));
        command.env("HOME", command.get_cwd().unwrap().clone());
        command.env("RANCHPATH_DATA", NO_DATA);
        ["NO_COLOR", "XDG_STATE_HOME", "XDG_DATA_HOME"].into_iter().for_each(|name| command.env_remove(name));
        let child = pair.slave.spawn_command(command).unwrap();
        let (mut reader, (sender, output)) = (pair.master.try_clone_reader().unwrap(), channel());
        std::thread::spawn(move || {
            let mut chunk = [0; 4096];
            while reader
                .read(&mut chunk)
                .is_ok_and(|length| length > 0 && sender.send(chunk[..length].to_vec()).is_ok())
            {}
        });
        let emulator = vt100::Parser::new(rows.try_into().unwrap(), cols.try_into().unwrap(), 0);
        Self { emulator, folder, cooked, child, input: pair.master.take_writer().unwrap(), master: pair.master, output }
    }

    pub fn press(&mut self, script: &str) -> &mut Self {
        self.input.write_all(keys(script).into_iter().map(bytes).collect::<String>().as_bytes()).unwrap();
        self
    }

    #[track_caller]
    pub fn awaits(&mut self, text: &str) -> &mut Self {
        self.awaits_screen(|screen| screen.contains(text))
    }

    #[track_caller]
    pub fn awaits_screen(&mut self, is_ready: impl Fn(&str) -> bool) -> &mut Self {
        while !is_ready(&self.emulator.screen().contents()) {
            let chunk = self.output.recv_timeout(PATIENCE);
            self.emulator
                .process(&chunk.unwrap_or_else(|_| panic!("it stays at\n{}", self.emulator.screen().contents())));
        }
        self
    }

    fn signal(&self, name: &str, process: u32) {
        assert!(
            std::process::Command::new("sh")
                .args(["-c", &format!("kill -{name} {process}")])
                .status()
                .unwrap()
                .success()
        );
    }

    /// Each mode that the app sets.
    fn modes(&self) -> [bool; 5] {
        let screen = self.emulator.screen();
        let is_raw = format!("{:?}", self.master.get_termios()) != self.cooked;
        let has_mouse = screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None;
        [is_raw, screen.alternate_screen(), has_mouse, screen.bracketed_paste(), screen.hide_cursor()]
    }

    /// Reads to the end of the output, and gives the exit status.
    fn finish(&mut self) -> portable_pty::ExitStatus {
        while let Ok(chunk) = self.output.recv_timeout(PATIENCE) {
            self.emulator.process(&chunk);
        }
        self.child.wait().unwrap()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}

#[test]
fn from_an_empty_start_to_an_exported_plan_by_keys_alone() {
    let mut terminal = Terminal::start(80, 24);
    terminal.press(ENTER_WINDOWS_SHOP).awaits("11 steps").press("e<Enter>").awaits("Wrote upgrade-plan.md");
    terminal.press("q").awaits("Save before quitting?").press("n");

    assert!(terminal.finish().success());
    assert_eq!(terminal.modes(), [false; 5]);
    let plan = std::fs::read_to_string(terminal.folder.path().join("upgrade-plan.md")).unwrap();
    let places = ["to 2.5.17.*", "to 2.6.14.*", "to v1.19.16-rancher1-6.*", "Provision RKE2 v1.22.10+rke2r2"]
        .map(|step| plan.find(step).unwrap());
    assert!(places.is_sorted(), "{plan}");
}

#[test]
fn a_risk_that_is_ruled_out_and_a_step_that_is_ticked_are_kept_over_a_restart() {
    let mut first = Terminal::start(80, 24);
    first.awaits("Enter what you run").press(ENTER_WINDOWS_SHOP).awaits("Done 0 of 11");
    first.press("/v1.22.10-rancher1-1<Enter>a").awaits("Does this apply to us?").awaits("? unchecked");
    first.press("n").awaits("✓ ruled out").press("q23<Home>jj<Right>j ").awaits("Done 1 of 11");
    first
        .press("e<Enter>")
        .awaits("Wrote upgrade-plan.md")
        .press("q")
        .awaits("Save before quitting?")
        .press("y<Enter>");
    assert!(first.finish().success());

    let read = |name| std::fs::read_to_string(first.folder.path().join(name)).unwrap();
    let estate: toml::Table = read("estate.toml").parse().unwrap();
    let (risk, applies) = estate["cluster"][0]["risks"].as_table().unwrap().iter().next().unwrap();
    assert_eq!((applies.as_bool(), estate["rancher"]["version"].as_str()), (Some(false), Some("2.5.17")));
    let runbook = read("upgrade-plan.md");
    assert!(
        runbook.contains("to 2.6.14.*") && !runbook.contains("to 2.5.17.*") && !runbook.contains(&format!("`{risk}`"))
    );

    let mut command = CommandBuilder::new(PROGRAM);
    command.args(["estate.toml", "--as-of", AS_OF]);
    command.cwd(first.folder.path());
    let mut second = Terminal::spawn(80, 24, command);
    second.awaits("Done 1 of 11").awaits("✓ Rancher Upgrade Rancher from 2.5.9 to 2.5.17");
    let unchecked = |terminal: &Terminal| {
        let screen = terminal.emulator.screen().contents();
        screen.split_once(" unchecked").unwrap().0.rsplit(' ').next().unwrap().parse::<usize>().unwrap()
    };
    let unanswered =
        read("estate.toml").lines().filter(|line| !line.starts_with("risks")).collect::<Vec<_>>().join("\n");
    assert_eq!(plan_of(&unanswered, "-").0["risks"]["unchecked"], unchecked(&second) + 1);
}

#[test]
fn the_terminal_is_restored_after_sigterm() {
    let mut terminal = Terminal::start(80, 24);
    assert_eq!(terminal.modes()[..4], [true; 4]);

    terminal.signal("TERM", terminal.child.process_id().unwrap());

    assert!(terminal.finish().signal().is_some());
    assert_eq!(terminal.modes(), [false; 5]);
}

#[test]
fn it_is_suspended_and_resumed_like_any_other_program() {
    let mut shell = CommandBuilder::new("bash");
    shell.args(["--norc", "--noediting", "-i"]);
    shell.env("PS1", "ready> ");
    shell.env("APP", PROGRAM);
    let mut terminal = Terminal::spawn(80, 24, shell);
    terminal.awaits("ready>").press("$APP<Enter>").awaits("q quit");
    for (round, (signal, keys, shown)) in
        [(None, "2", "Press Enter if a Rancher"), (Some("TSTP"), "4", "Common to EKS"), (None, "1", "m matrix")]
            .into_iter()
            .enumerate()
    {
        match signal {
            Some(name) => terminal.signal(name, terminal.master.process_group_leader().unwrap().unsigned_abs()),
            None => _ = terminal.press("<C-z>"),
        }
        terminal
            .awaits_screen(|screen| screen.matches("Stopped").count() > round && screen.trim_end().ends_with("ready>"));
        assert_eq!(terminal.modes(), [false; 5]);
        terminal.press("fg<Enter>").awaits("q quit").press(keys).awaits(shown);
        assert_eq!(terminal.modes()[..4], [true; 4]);
    }
    Terminal::start(80, 24).press("<C-z>").awaits("no shell to go back to");
}

#[test]
fn unsaved_edits_are_offered_back_after_the_terminal_is_closed() {
    const ESTATE: &str = "[[cluster]]\nname = 'edge'\ndistribution = 'k3s'\nversion = '1.30'\n";
    for (signal, file) in [("HUP", Some("estate.toml")), ("KILL", Some("estate.toml")), ("HUP", None)] {
        let home = tempfile::tempdir().unwrap();
        let stored = || std::fs::read_to_string(home.path().join("estate.toml")).unwrap();
        std::fs::write(home.path().join("estate.toml"), ESTATE).unwrap();
        let start = || {
            let mut command = CommandBuilder::new(PROGRAM);
            command.args(file);
            command.cwd(home.path());
            Terminal::spawn(80, 24, command)
        };
        let (keys, edit) = if file.is_some() { ("2<Down>c<Enter>", "edge-2") } else { (ENTER_WINDOWS_SHOP, "shop") };
        let mut first = start();
        first.awaits("q quit").press(keys).press("2").awaits_screen(|it| it.contains(edit) && it.contains("c copy"));
        first.signal(signal, first.child.process_id().unwrap());
        first.finish();
        assert_eq!(stored(), ESTATE);

        let mut second = start();
        second.awaits("Take back the unsaved edits?").press("y2").awaits(edit);
        second.press("q").awaits("Save before quitting?").press(if file.is_some() { "y" } else { "n" });
        assert!(second.finish().success() && stored().contains("edge-2") == file.is_some());
        let mut third = start();
        assert!(third.awaits("q quit").press("q").finish().success(), "nothing is left to ask about");
    }
}

/// The test runs itself again, in the terminal, to have something that panics there.
#[test]
fn the_terminal_is_restored_after_a_panic_and_shows_its_message() {
    const IS_INNER: &str = "RANCHPATH_TEST_PANICS";
    if std::env::var_os(IS_INNER).is_some() {
        return ranchpath::testing::panic_with_the_terminal();
    }
    let mut command = CommandBuilder::new(std::env::current_exe().unwrap());
    command.args(["--nocapture", "the_terminal_is_restored_after_a_panic"]);
    command.env(IS_INNER, "");
    command.env("RUST_BACKTRACE", "0");
    let mut terminal = Terminal::spawn(80, 50, command);

    assert!(!terminal.finish().success());
    assert_eq!(terminal.modes(), [false; 5]);
    assert!(terminal.emulator.screen().contents().contains("on purpose"));
}

#[test]
fn a_bare_start_points_to_the_estate_in_its_folder() {
    let (folder, mut command) = (tempfile::tempdir().unwrap(), CommandBuilder::new(PROGRAM));
    std::fs::write(folder.path().join("estate.toml"), "rancher.version = '2.9.3'").unwrap();
    command.cwd(folder.path());
    Terminal::spawn(80, 24, command).awaits("To open it, run: ranchpath estate.toml");
}
