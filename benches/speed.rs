//! Times the catalog's load, plans and frames: `cargo bench`.

use std::hint::black_box;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyCode};
use ranchpath::{App, Catalog, Estate, NaiveDate, PlanOptions};
use ratatui::Terminal;
use ratatui::backend::TestBackend;

static CATALOG: LazyLock<Catalog> = LazyLock::new(Catalog::embedded);

const AS_OF: NaiveDate = NaiveDate::from_ymd_opt(2026, 8, 15).unwrap();

/// The median of as many runs as fit in a second, and of at least five.
fn time<T>(mut work: impl FnMut() -> T) -> Duration {
    let (start, mut runs) = (Instant::now(), Vec::new());
    while runs.len() < 5 || start.elapsed() < Duration::from_secs(1) {
        let run = Instant::now();
        black_box(work());
        runs.push(run.elapsed());
    }
    runs.sort();
    runs[runs.len() / 2]
}

/// Rancher 2.7.10 over clusters that cycle through six distributions, four minors, ten patches and both roles.
fn estate(clusters: usize) -> String {
    let cluster = |index: usize| {
        let distribution = ["rke2", "rke1", "k3s", "eks", "aks", "gke"][index % 6];
        let (minor, patch) = (23 + index / 6 % 4, 10 + index / 24 % 10);
        let managed = ["imported", "provisioned"][index / 240 % 2];
        let role = if index == 0 { "local = true".into() } else { format!("managed = '{managed}'") };
        format!(
            "[[cluster]]\nname = 'cluster-{index}'\ndistribution = '{distribution}'\nversion = '1.{minor}.{patch}'\n{role}\n"
        )
    };
    format!("[rancher]\nversion = '2.7.10'\n{}", (0..clusters).map(cluster).collect::<String>())
}

fn plans() {
    for clusters in [10, 100, 500, 5_000] {
        let text = estate(clusters);
        let (estate, options) = (Estate::parse(&text, &CATALOG).unwrap(), PlanOptions::new(AS_OF));
        let plan = || ranchpath::plan(&CATALOG, &estate, &options).unwrap();
        assert!(plan().steps.len() > clusters, "a plan that stops early would time nothing");
        let (read, planned) = (time(|| Estate::parse(&text, &CATALOG)), time(plan));
        println!(
            "plan, {clusters:5} clusters   {planned:>9.2?}   {} steps; reading the file takes {read:.2?}",
            plan().steps.len()
        );
    }
}

/// What one key that moves the selection costs: handling it, and drawing the frame after it.
fn frame(screen: char, clusters: usize) -> Duration {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, estate(clusters)).unwrap();
    let mut app = App::new(&CATALOG, Some(file.path().into()), AS_OF, true);
    let mut terminal = Terminal::new(TestBackend::new(80, 24)).unwrap();
    app.handle(&Event::Resize(80, 24));
    app.handle(&Event::Key(KeyCode::Char(screen).into()));
    let mut keys = [[KeyCode::Down; 8], [KeyCode::Up; 8]].concat().into_iter().cycle();
    time(|| {
        app.handle(&Event::Key(keys.next().unwrap().into()));
        terminal.draw(|frame| app.draw(frame)).unwrap();
    })
}

fn main() {
    println!("catalog load           {:>9.2?}", time(Catalog::embedded));
    plans();
    for (screen, name) in [('1', "Matrices"), ('2', "Estate"), ('3', "Plan")] {
        let (few, many) = (frame(screen, 10), frame(screen, 1_000));
        let ratio = many.as_secs_f64() / few.as_secs_f64();
        println!("frame, {name:15} {few:>9.2?}   with 10 clusters; {many:.2?} with 1,000, or {ratio:.2} times");
    }
}
