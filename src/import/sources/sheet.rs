//! A spreadsheet saved as CSV, with one cluster in each row.

use std::collections::HashSet;

use csv::{Reader, ReaderBuilder, StringRecord, Trim};

use super::Parsed;
use super::paste::Kind;
use crate::catalog::Catalog;
use crate::estate::{Addon, Cluster, Key, Table, UNKNOWN, addon_name};
use crate::import::claims::{Claims, Trust};
use crate::import::observation::Observation;
use crate::io::InputError;
use crate::text::{join, list, quoted};
use crate::version::{Distribution, Minor, Version};

/// The header has to be among this many rows.
const MAX_HEADER_ROW: usize = 20;

/// Column headings that are accepted besides the estate's keys.
const SYNONYMS: [(Key, &[&str]); 7] = [
    (Key::NAME, &["cluster", "cluster_name"]),
    (Key::DISTRIBUTION, &["distro", "kind", "type"]),
    (Key::VERSION, &["kubernetes", "kubernetes_version", "k8s", "k8s_version"]),
    (Key::WINDOWS, &["windows_nodes", "windows_version"]),
    (Key::ENVIRONMENT, &["env"]),
    (Key::ADDONS, &["add_ons"]),
    (Key::NODE_OS, &["os", "os_image", "operating_system", "linux"]),
];

/// What people put in a cell that has no value.
const BLANKS: [&str; 8] = ["-", "--", "–", "—", "n/a", "n.a.", "#n/a", "not applicable"];

#[derive(Clone, PartialEq, Eq, Hash)]
enum Column {
    Cluster(Key),
    Rancher(Key),
    /// Any other heading, which may name an add-on.
    Other(String),
}

impl Column {
    fn named(heading: &str) -> Self {
        let word = join(heading.to_lowercase().split([' ', '-', '_', '\n', '\u{a0}']).filter(|it| !it.is_empty()), "_");
        let synonym = SYNONYMS.iter().find(|(_, words)| words.contains(&&*word)).map(|&(key, _)| key);
        match &*word {
            "rancher" | "rancher_version" => Self::Rancher(Key::VERSION),
            "edition" | "rancher_edition" => Self::Rancher(Key::EDITION),
            _ => synonym.or(Cluster::key(&word).ok()).map_or(Self::Other(heading.into()), Self::Cluster),
        }
    }
}

pub struct Sheet<'t> {
    separator: char,
    header: StringRecord,
    columns: Vec<Column>,
    rest: Reader<&'t [u8]>,
}

impl<'t> Sheet<'t> {
    /// Tries each separator until one yields a header with a name and a version column.
    pub fn find(text: &'t str) -> Option<Self> {
        [b',', b';', b'\t'].into_iter().find_map(|separator| {
            let mut builder = ReaderBuilder::new();
            builder.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
            let mut rest = builder.from_reader(text.as_bytes());
            let (header, columns) = rest.records().take(MAX_HEADER_ROW).flatten().find_map(|row| {
                let columns: Vec<Column> = row.iter().map(Column::named).collect();
                let is_ours = [Key::NAME, Key::VERSION].iter().all(|&key| columns.contains(&Column::Cluster(key)));
                (is_ours && Kind::of_header(&row.iter().collect::<Vec<_>>()).is_none()).then_some((row, columns))
            })?;
            Some(Self { separator: separator.into(), header, columns, rest })
        })
    }

    pub fn read(mut self, catalog: &Catalog, out: &mut Parsed) {
        let at = |row: &StringRecord, error: InputError| InputError {
            line: row.position().and_then(|it| it.line().try_into().ok()),
            ..error
        };
        let mut seen = HashSet::new();
        let mut columns = self.columns.iter().zip(&self.header).filter(|(it, _)| !matches!(it, Column::Other(_)));
        if let Some((_, heading)) = columns.find(|(column, _)| !seen.insert(*column)) {
            let error = InputError::new(format!("the column {} says the same as another", quoted(heading)));
            return out.errors.push(at(&self.header, error.help("rename the one that is not to be read")));
        }
        let is_unread = |(column, heading): &(&Column, &str)| {
            matches!(column, Column::Other(_)) && !heading.is_empty() && addon(heading, catalog).is_none()
        };
        let unread: Vec<String> =
            self.columns.iter().zip(&self.header).filter(is_unread).map(|it| quoted(it.1)).collect();
        out.notes.extend((!unread.is_empty()).then(|| format!("These columns are not read: {}.", list(unread, "and"))));

        let rows: Vec<StringRecord> = self.rest.records().flatten().collect();
        let has_unclosed_quote = |cell: &str| {
            cell.lines().skip(1).any(|line| line.matches(self.separator).count() + 1 >= self.columns.len().min(3))
        };
        if let Some(row) = rows.iter().find(|row| row.iter().any(has_unclosed_quote)) {
            let error = InputError::new("a quote in this row is not closed, so the rows below it read as one cell");
            return out.errors.push(at(row, error.help("close it, or take the line breaks out of that cell")));
        }
        let mut names = HashSet::new();
        for row in rows.iter().filter(|row| !is_remark(row) && row.iter().ne(&self.header)) {
            let mut errors = Vec::new();
            let cluster = self.cluster(row, catalog, &mut errors);
            match cluster.claims.get(Key::NAME) {
                Some(name) if !names.insert(name.to_lowercase()) => {
                    errors
                        .push(InputError::new(format!("{} is in an earlier row too", quoted(name))).help("rename one"));
                }
                _ => out.observations.push(cluster),
            }
            out.errors.extend(errors.into_iter().map(|error| at(row, error)));
        }
        if out.observations.is_empty() {
            out.errors.push(at(&self.header, InputError::new("there is no row below the header")));
        }
    }

    fn cluster(&self, row: &StringRecord, catalog: &Catalog, errors: &mut Vec<InputError>) -> Observation {
        let mut cluster = Observation::default();
        let cells = || self.columns.iter().zip(row.iter().chain(std::iter::repeat("")).map(unescape));
        if row.iter().skip(self.columns.len()).any(|cell| !cell.is_empty()) {
            let error = InputError::new("this row has more cells than the header");
            errors.push(error.help("put quotes around a cell that holds the separator"));
            // Only the first cell is sure to be in its own column.
            if self.columns[0] == Column::Cluster(Key::NAME) {
                cluster.claims.make(Trust::Recorded, Key::NAME, &row[0]);
            }
            cluster.claims.unknown(Key::VERSION, "Its row could not be read.");
            return cluster;
        }
        let is_harvester = cells().any(|(it, cell)| {
            *it == Column::Cluster(Key::DISTRIBUTION) && cell.eq_ignore_ascii_case(Distribution::Harvester.key())
        });
        let is_kubernetes = |minor| !is_harvester && catalog.kubernetes(minor).is_some();
        for (column, cell) in cells().filter(|(_, cell)| !is_one_of(cell, &[UNKNOWN, "?", "tbd"])) {
            let is_blank =
                is_one_of(cell, &BLANKS) || *column == Column::Cluster(Key::WINDOWS) && is_one_of(cell, &["na"]);
            let cell = if is_blank { "" } else { cell };
            match *column {
                Column::Cluster(Key::WINDOWS) if cell.is_empty() => {
                    cluster.claims.make(Trust::Recorded, Key::WINDOWS, "none")
                }
                Column::Cluster(key @ (Key::VERSION | Key::HOLD | Key::OVERLAP)) => {
                    claim_number(key, number(cell, is_kubernetes), &mut cluster.claims, errors)
                }
                Column::Cluster(key) => cluster.claims.make(Trust::Recorded, key, cell),
                _ if cell.is_empty() => {}
                Column::Rancher(Key::VERSION) => {
                    let version = number(cell, |line| catalog.rancher_line(line).is_some());
                    claim_number(Key::VERSION, version, &mut cluster.rancher, errors);
                }
                Column::Rancher(key) => {
                    cluster.mark_under_rancher();
                    cluster.rancher.make(Trust::Recorded, key, cell);
                }
                Column::Other(ref heading) => {
                    let is_absent = is_one_of(cell, &["no", "none", "na"]);
                    let Some(name) = addon(heading, catalog).filter(|_| !is_absent) else { continue };
                    let own =
                        number(cell, |line| catalog.addon_line(&name, line).is_some()).and_then(|it| Addon::at(&it));
                    cluster.addons.insert(name, own.map_err(|error| errors.push(error)).unwrap_or_default());
                }
            }
        }
        if cluster.claims.get(Key::NAME).is_none() {
            errors.push(InputError::new("this row has no name").help("give it one"));
        }
        cluster
    }
}

fn is_one_of(cell: &str, words: &[&str]) -> bool {
    words.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Whether the row is empty, a total, or a single cell that cannot be a cluster's name.
fn is_remark(row: &StringRecord) -> bool {
    let mut cells = row.iter().filter(|cell| !cell.is_empty());
    cells.next().is_none_or(|first| {
        first.eq_ignore_ascii_case("total") || first.contains([' ', ':', '`']) && cells.next().is_none()
    })
}

fn addon(heading: &str, catalog: &Catalog) -> Option<String> {
    addon_name(heading.to_lowercase().trim_end_matches(" version"))
        .ok()
        .filter(|name| catalog.addon_and_chart_names().contains(&&**name))
}

/// Strips the escapes that stop a spreadsheet from reading a number: `="1.30"` or `'1.30`.
fn unescape(cell: &str) -> &str {
    cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).or(cell.strip_prefix('\'')).unwrap_or(cell)
}

/// Reads a version that a spreadsheet may have turned into a number, dropping a final zero or writing a comma.
fn number(cell: &str, exists: impl Fn(Minor) -> bool) -> Result<String, InputError> {
    let text = cell.replace(',', ".");
    if text.parse::<f64>().is_err() {
        return Ok(cell.into());
    }
    match format!("{text}0").parse::<Version>().map(|it| it.minor()) {
        Ok(with_zero) if exists(with_zero) => {
            let error = InputError::new(format!("{} is what a spreadsheet makes of {with_zero}", quoted(cell)));
            Err(error.help(format!("write v{with_zero} or v{text}, which it keeps as text")))
        }
        _ => Ok(text),
    }
}

fn claim_number(key: Key, number: Result<String, InputError>, claims: &mut Claims, errors: &mut Vec<InputError>) {
    match number {
        Ok(text) => claims.make(Trust::Recorded, key, text),
        Err(error) if key == Key::VERSION => {
            claims.unknown(key, error.sentence());
            errors.push(error);
        }
        Err(error) => errors.push(error),
    }
}
