//! Makes the README's pictures from the real program: `cargo test --test it pictures -- --ignored`.

#![cfg(unix)]

use std::fmt::Write;

use vt100::{Cell, Color, Screen};

use crate::terminal::Terminal;
use crate::user::User;

/// Each a name, a size and the keys that lead there.
const PICTURES: [(&str, u16, u16, &str); 3] = [
    ("plan", 120, 36, "o<Enter>g<Up><Up><Enter>jjjjjjjjjj"),
    ("matrices", 120, 24, "o<Enter>1moverlap-windows<Enter><Up><Right><Right><Right>"),
    ("estate", 120, 19, "o<Down><Enter>2jjj"),
];

const CELL: (u16, u16) = (9, 18);
const MARGIN: u16 = 12;
const BACKGROUND: &str = "#161b22";

fn colour(cell: &Cell) -> &'static str {
    const PALETTE: [&str; 8] = ["#484f58", "#ff7b72", "#3fb950", "#e3b341", "#58a6ff", "#e98ff7", "#56d4dd", "#e6edf3"];
    match cell.fgcolor() {
        Color::Idx(index) => PALETTE[usize::from(index) % PALETTE.len()],
        _ => PALETTE[7],
    }
}

fn style(cell: &Cell) -> (&'static str, bool, bool, bool, bool) {
    (colour(cell), cell.bold(), cell.dim(), cell.inverse(), cell.contents() == "░")
}

fn svg(screen: &Screen, columns: u16, rows: u16) -> Result<String, std::fmt::Error> {
    let (width, height) = (columns * CELL.0 + 2 * MARGIN, rows * CELL.1 + 2 * MARGIN);
    let font = "'DejaVu Sans Mono', Menlo, Consolas, monospace";
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" font-family="{font}" font-size="14.95">"#
    );
    write!(svg, r#"<rect width="{width}" height="{height}" rx="8" fill="{BACKGROUND}"/>"#)?;
    for row in 0..rows {
        let top = MARGIN + row * CELL.1;
        let cells: Vec<(u16, &Cell)> =
            (0..columns).filter_map(|at| Some((MARGIN + at * CELL.0, screen.cell(row, at)?))).collect();
        for run in cells.chunk_by(|a, b| style(a.1) == style(b.1)) {
            let (colour, is_bold, is_dim, is_inverse, is_shade) = style(run[0].1);
            if is_inverse || is_shade {
                let (left, width, opacity) = (run[0].0, run.len() as u16 * CELL.0, if is_shade { 0.22 } else { 1.0 });
                write!(
                    svg,
                    r#"<rect x="{left}" y="{top}" width="{width}" height="{}" fill="{colour}" opacity="{opacity}"/>"#,
                    CELL.1
                )?;
            }
            let (fill, weight) =
                (if is_inverse { BACKGROUND } else { colour }, if is_bold { "bold" } else { "normal" });
            for word in
                run.split(|(_, cell)| cell.contents().trim().is_empty()).filter(|word| !word.is_empty() && !is_shade)
            {
                let text: String = word.iter().map(|(_, cell)| cell.contents()).collect();
                let (text, length) = (text.replace('&', "&amp;").replace('<', "&lt;"), word.len() as u16 * CELL.0);
                let (left, base, opacity) = (word[0].0, top + 14, if is_dim { 0.5 } else { 1.0 });
                write!(
                    svg,
                    r#"<text x="{left}" y="{base}" textLength="{length}" fill="{fill}" font-weight="{weight}" opacity="{opacity}">{text}</text>"#
                )?;
            }
        }
        svg.push('\n');
    }
    Ok(svg + "</svg>\n")
}

#[test]
#[ignore = "writes to assets/"]
fn make() {
    let words = |screen: &str| screen.split_whitespace().collect::<String>();
    for (name, columns, rows, keys) in PICTURES {
        // The program has drawn its last frame when it shows what the app shows without a terminal.
        let expected = words(&User::new(None).resize(columns, rows).press(keys).screen());
        let mut terminal = Terminal::start(columns, rows);
        terminal.press(keys).awaits_screen(|screen| words(screen) == expected);
        let path = format!("{}/assets/{name}.svg", env!("CARGO_MANIFEST_DIR"));
        std::fs::write(path, svg(terminal.emulator.screen(), columns, rows).unwrap()).unwrap();
    }
}
