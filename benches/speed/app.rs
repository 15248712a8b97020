//! How long the app takes from a key to its frame.

use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyCode};
use ranchpath::{App, Effect};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use tempfile::TempDir;

use super::{AS_OF, CATALOG, estate, time};

/// Keys for every screen and dialog, among them all that change the estate. `\n` is Enter, `^` Esc, and `>` Right.
const KEYS: [&str; 6] = [
    "j\njjl  u\n^d^cvvwjj^g^gjjj\n1.33^ppr^/rke2 1.25\n^e\n",
    "2jjxuSSSNd^c\nj\n\t\t^n^W2027-01-09\n/cluster-12\n^",
    "3j a",
    "nn^4>>>>>.T+-d^",
    "1]]]maddons\n \n^/longhorn\n^srke2 1.30\n^srancher 2.9\n^",
    "56?^t\n3",
];

struct Driver {
    app: App,
    terminal: Terminal<TestBackend>,
    _folder: TempDir,
}

impl Driver {
    /// On the Plan screen, with its plan made.
    fn new(clusters: usize) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::env::set_current_dir(&folder).unwrap();
        std::fs::write("estate.toml", estate(clusters)).unwrap();
        let app = App::new(&CATALOG, Some("estate.toml".into()), AS_OF, true);
        let mut driver = Self { app, terminal: Terminal::new(TestBackend::new(120, 40)).unwrap(), _folder: folder };
        driver.app.handle(&Event::Resize(120, 40));
        driver.wait(App::is_busy);
        driver
    }

    /// One turn of the app's loop, and how long it took.
    fn turn(&mut self, act: impl FnOnce(&mut App) -> Vec<Effect>) -> Duration {
        let start = Instant::now();
        act(&mut self.app).into_iter().for_each(|effect| self.app.perform(effect, &mut std::io::sink()));
        self.terminal.draw(|frame| self.app.draw(frame)).unwrap();
        start.elapsed()
    }

    fn press(&mut self, key: char) -> Duration {
        let code = match key {
            '\n' => KeyCode::Enter,
            '\t' => KeyCode::Tab,
            '^' => KeyCode::Esc,
            '>' => KeyCode::Right,
            _ => KeyCode::Char(key),
        };
        self.turn(|app| app.handle(&Event::Key(code.into())).unwrap_or_default())
    }

    /// The longest turn meanwhile, which a key that came then would have waited for.
    fn wait(&mut self, goes_on: impl Fn(&App) -> bool) -> Duration {
        let mut longest = Duration::ZERO;
        while goes_on(&self.app) {
            std::thread::sleep(Duration::from_millis(1));
            longest = longest.max(self.turn(App::poll));
        }
        longest
    }
}

/// From the key that changes the edition to the frame with the new steps, and to the one with the other routes too.
pub fn replanning() {
    let (mut driver, mut runs) = (Driver::new(100), Vec::new());
    let whole = time(|| {
        let start = Instant::now();
        driver.press('p');
        driver.wait(App::is_stale);
        runs.push(start.elapsed());
        driver.wait(App::is_busy);
    });
    runs.sort();
    println!("replan, 100 clusters   {:>9.2?}   and the other routes after {whole:.2?}", runs[runs.len() / 2]);
}

/// Each key comes once the screen is up to date, and then all of them again with no pause.
pub fn keys() {
    for (how, is_patient) in [("one by one", true), ("typed ahead", false)] {
        let (mut driver, mut turns) = (Driver::new(5_000), Vec::new());
        for (place, key) in KEYS.concat().chars().enumerate() {
            turns.push((driver.press(key).max(driver.wait(|app| is_patient && app.is_stale())), place, key));
        }
        let afterwards = driver.wait(App::is_busy);
        turns.push((afterwards, turns.len(), '…'));
        turns.sort();
        let slowest = turns.iter().rev().take(4).map(|(time, place, key)| format!("{time:.1?} at {place} ({key:?})"));
        let (median, slowest) = (turns[turns.len() / 2].0, itertools::join(slowest, ", "));
        println!("keys, {how:16} {median:>9.2?}   with 5,000 clusters; at worst {slowest}");
    }
    let mut driver = Driver::new(5_000);
    "2j".chars().for_each(|key| _ = (driver.press(key), driver.wait(App::is_stale)));
    let deleted = time(|| (driver.press('x'), driver.wait(App::is_stale)));
    println!("delete, 5,000 clusters {deleted:>9.2?}   until the row is gone");
}
