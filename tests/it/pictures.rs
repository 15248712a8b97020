//! Draws screens as pictures: `cargo test --test it pictures -- --ignored`.

use std::fmt::Write;
use std::fs;

use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier};

use crate::screens::{SCENES, WIDE, scene};

/// The README's, each a name, an example, a size and the keys that lead there.
const PICTURES: [(&str, &str, u16, u16, &str); 3] = [
    ("plan", "mixed-fleet", 144, 32, "     jjj"),
    ("matrices", "rke1-windows", 124, 22, "1moverlap-windows<Enter><Up><Right><Right><Right>"),
    ("estate", "mixed-fleet", 124, 19, "2jjj"),
];

const CELL: (u16, u16) = (9, 18);
const MARGIN: u16 = 12;

/// A terminal's background, text, red, green, yellow, magenta and cyan.
type Palette = [&'static str; 7];
const DARK: Palette = ["#161b22", "#e6edf3", "#ff7b72", "#3fb950", "#e3b341", "#e98ff7", "#56d4dd"];
const LIGHT: Palette = ["#ffffff", "#1f2328", "#cc0000", "#4e9a06", "#c4a000", "#75507b", "#06989a"];

fn style(cell: &Cell) -> (usize, Modifier, bool) {
    let colours = [Color::Red, Color::Green, Color::Yellow, Color::Magenta, Color::Cyan];
    (colours.iter().position(|&it| it == cell.fg).map_or(1, |place| place + 2), cell.modifier, cell.symbol() == "░")
}

fn svg(screen: &Buffer, palette: Palette) -> Result<String, std::fmt::Error> {
    let (width, height) = (screen.area.width * CELL.0 + 2 * MARGIN, screen.area.height * CELL.1 + 2 * MARGIN);
    let font = "'DejaVu Sans Mono', Menlo, Consolas, monospace";
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" font-family="{font}" font-size="14.95">"#
    );
    write!(svg, r#"<rect width="{width}" height="{height}" rx="8" fill="{}"/>"#, palette[0])?;
    for (top, row) in (MARGIN..).step_by(CELL.1.into()).zip(screen.content.chunks(screen.area.width.into())) {
        let cells: Vec<(u16, &Cell)> = (MARGIN..).step_by(CELL.0.into()).zip(row).collect();
        for run in cells.chunk_by(|a, b| style(a.1) == style(b.1)) {
            let (colour, modifier, is_shade) = style(run[0].1);
            let [is_bold, is_dim, is_inverse] =
                [Modifier::BOLD, Modifier::DIM, Modifier::REVERSED].map(|it| modifier.contains(it));
            if is_inverse || is_shade {
                let (left, width, opacity) = (run[0].0, run.len() as u16 * CELL.0, if is_shade { 0.22 } else { 1.0 });
                let (height, fill) = (CELL.1, palette[colour]);
                write!(
                    svg,
                    r#"<rect x="{left}" y="{top}" width="{width}" height="{height}" fill="{fill}" opacity="{opacity}"/>"#
                )?;
            }
            let (fill, weight) =
                (palette[if is_inverse { 0 } else { colour }], if is_bold { "bold" } else { "normal" });
            for word in
                run.split(|(_, cell)| cell.symbol().trim().is_empty()).filter(|word| !word.is_empty() && !is_shade)
            {
                let text: String = word.iter().map(|(_, cell)| cell.symbol()).collect();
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
fn for_the_readme() {
    for (name, example, columns, rows, keys) in PICTURES {
        let screen = scene(example).resize(columns, rows).press(keys).buffer();
        fs::write(format!("{}/assets/{name}.svg", env!("CARGO_MANIFEST_DIR")), svg(&screen, DARK).unwrap()).unwrap();
    }
}

#[test]
#[ignore = "writes every screen, dark and light, to tmp/ in the target folder"]
fn to_look_at() {
    for (name, example, keys) in SCENES {
        for (columns, rows) in [(80, 24)].into_iter().chain(WIDE.contains(name).then_some((160, 40))) {
            let screen = scene(example).resize(columns, rows).press(keys).buffer();
            for (theme, palette) in [("dark", DARK), ("light", LIGHT)] {
                let path = format!("{}/{name}-{columns}-{theme}.svg", env!("CARGO_TARGET_TMPDIR"));
                fs::write(path, svg(&screen, palette).unwrap()).unwrap();
            }
        }
    }
}
