//! The catalog's age, sources and holes.

use chrono::NaiveDate;
use serde_json::json;

use super::markdown::{code, escape};
use super::text::Writer;
use super::{Format, Layout, Page};
use crate::catalog::Catalog;
use crate::date::relative;
use crate::json::FORMAT;

const GAPS: &str = "The manual's page on the catalog has the gaps that no date shows.";

pub fn render(catalog: &Catalog, as_of: NaiveDate, format: Format, layout: Layout) -> String {
    let (date, feeds, holes, files) =
        (catalog.date(), &catalog.tables.feeds, catalog.holes(as_of), catalog.overlay_files());
    let title = format!("The catalog dates from {date} ({}).", relative(date, as_of));
    let rows = feeds.iter().map(|feed| [feed.title.clone(), feed.as_of.to_string(), relative(feed.as_of.day, as_of)]);
    match format {
        Format::Json => super::json(&json!({
            "format": FORMAT, "kind": "data", "as_of": as_of, "catalog_date": date, "sources": feeds, "overlays": files, "holes": holes,
        })),
        Format::Text => {
            let mut writer = Writer::new(layout);
            writer.page.line(title);
            files.iter().for_each(|file| writer.wrapped("Laid over it: ", file));
            writer.table(&[["Source", "As of", "Age"].map(String::from)].into_iter().chain(rows).collect::<Vec<_>>());
            writer.page.paragraph("Known holes");
            holes.iter().map(String::as_str).chain([GAPS]).for_each(|hole| writer.wrapped("  - ", hole));
            writer.finish()
        }
        Format::Markdown => {
            let mut page = Page::default();
            page.line(format!("# The catalog\n\n{title}"));
            files.iter().for_each(|file| page.paragraph(format!("Laid over it: {}", code(file))));
            page.paragraph("| Source | As of | Age |\n| --- | --- | --- |");
            page.lines(rows.map(|row| format!("| {} |", row.map(|cell| escape(&cell)).join(" | "))));
            page.paragraph("## Known holes");
            page.line("");
            page.lines(holes.iter().map(String::as_str).chain([GAPS]).map(|hole| format!("- {}", escape(hole))));
            page.0
        }
    }
}
