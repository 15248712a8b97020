//! One cluster's path, drawn over the support matrix: Rancher's lines across, Kubernetes' minors up.

use std::collections::HashSet;
use std::ops::Range;

use itertools::Itertools;
use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::action::Action;
use crate::estate::{Cluster, Side};
use crate::plan::{Change, Plan};
use crate::rules::{ClusterState, RancherPair};
use crate::sorting::SortIterator;
use crate::tui::{theme, widgets};
use crate::version::{Distribution, Minor, Version};

/// `1.22 `.
const LABEL: u16 = 5;
const NARROWEST: u16 = 5;
const MAX_WIDTH: u16 = 14;
/// How many minors beyond the path's own are shown, if there is room.
const MARGIN: u16 = 2;

/// A column, and a Kubernetes minor's number.
type Spot = (usize, u16);

pub struct Picture {
    pub cluster: String,
    major: u16,
    /// The last Rancher that the plan runs in each line.
    columns: Vec<Option<Version>>,
    minors: Range<u16>,
    in_range: HashSet<Spot>,
    /// Where the cluster is after each step that concerns it, by the step's id. It starts at 0.
    track: Vec<(usize, Spot)>,
    overlap: Option<Spot>,
}

impl Picture {
    /// Harvester has none, since its versions are not those of Kubernetes.
    pub fn of(cluster: &Cluster, plan: &Plan, ranchers: &RancherPair) -> Option<Self> {
        let rules = ranchers.of(cluster.rancher);
        let start = ClusterState::of(cluster, rules).ok().filter(|state| !state.is_harvester())?;
        let (mut columns, mut overlap) = (vec![rules.stated_rancher.clone()], None);
        let (mut state, mut side) = (start.clone(), if cluster.rancher == Side::Old { Side::Old } else { Side::New });
        let mut track = vec![(0, (0, start.minor().number))];
        for step in plan.steps.iter().filter(|step| step.cluster.as_ref().is_none_or(|name| *name == cluster.name)) {
            let rancher = match step.change() {
                Change::InstallRancher(version) | Change::UpgradeRancher(version) if step.side() == side => {
                    Some(version)
                }
                Change::Cluster(change) => {
                    state = state.after(change);
                    step.on_rancher.as_ref().filter(|_| std::mem::replace(&mut side, step.side()) != side)
                }
                _ => None,
            };
            if let Some(version) = rancher {
                columns.pop_if(|last| last.as_ref().map(Version::minor) == Some(version.minor()));
                columns.push(Some(version.clone()));
            }
            let spot = (columns.len() - 1, state.serving_minor().number);
            overlap = overlap.or((step.action == Action::RetireCluster).then_some(spot));
            track.push((step.id, spot));
        }
        let (major, last) = (start.minor().major, state.minor().max(start.minor()).number);
        let minors = start.minor().number.saturating_sub(MARGIN)..last.saturating_add(MARGIN + 1);
        let takes = |&(column, number): &Spot| {
            let has_migrated = overlap.is_some_and(|overlap| (column, number) > overlap);
            let distribution = if has_migrated { Distribution::Rke2 } else { start.distribution };
            let (state, minor) = (ClusterState { distribution, ..start.clone() }, Minor::new(major, number));
            match &columns[column] {
                Some(rancher) => rules.under(rancher).range_for(&state).is_some_and(|range| range.takes(minor)),
                None => {
                    rules.catalog.kubernetes(minor).is_some_and(|row| !row.planned && row.released.day <= rules.as_of)
                        && rules.catalog.cluster_lifetime(distribution, minor).is_over(rules.as_of) == Some(false)
                }
            }
        };
        let in_range = (0..columns.len()).cartesian_product(minors.clone()).filter(takes).collect();
        Some(Self { cluster: cluster.name.clone(), major, columns, minors, in_range, track, overlap })
    }

    /// The height at which it looks its best, with its box.
    pub fn height(&self) -> u16 {
        widgets::cells(2 * self.minors.len() + 2)
    }

    /// `step` is the id of the step after which the cluster's place is marked, and kept in sight.
    pub fn draw(&self, frame: &mut Frame, area: Rect, step: usize) {
        let shaded = if self.columns[0].is_some() { " in range " } else { " in support " };
        let mut legend = vec![Span::styled(" ░", theme::GOOD.not_dim()), Span::raw(shaded)];
        legend.extend(self.overlap.map(|_| Span::styled("◆ RKE1 → RKE2 ", theme::OVERLAP.not_dim())));
        let title = format!("Path of {}", self.cluster);
        let axes = Line::from(" Kubernetes ↑  Rancher → ").right_aligned();
        let axes = Some(axes).filter(|axes| axes.width() + title.len() + 4 < area.width.into()).unwrap_or_default();
        frame.render_widget(widgets::pane(title).title(axes).title_bottom(Line::from(legend)), area);

        let here = self.track.iter().rfind(|(id, _)| *id <= step).map_or(self.track[0].1, |&(_, spot)| spot);
        let Some(plot) = Plot::new(self, widgets::inside(area), here) else { return };
        self.draw_axes(frame, &plot);
        for pair in self.track.windows(2).filter(|pair| pair.iter().all(|&(_, spot)| plot.has(spot))) {
            plot.draw_line(frame, pair[0].1, pair[1].1);
        }
        for &(_, spot) in self.track.iter().filter(|&&(_, spot)| plot.has(spot)) {
            let (symbol, style) = match spot {
                _ if Some(spot) == self.overlap => ("◆", theme::OVERLAP),
                _ if spot == here || plot.row_height > 1 => ("●", theme::ACCENT),
                _ => (self.joint(spot), theme::ACCENT),
            };
            plot.put(frame, plot.centre(spot), symbol, if spot == here { style.reversed() } else { style });
        }
        if let Some(overlap) = self.overlap.filter(|&spot| plot.has(spot)) {
            // The path leaves upwards or to the right, so there is room to its right or below that.
            let leaves_sideways = self.track.iter().any(|&(_, spot)| spot == (overlap.0 + 1, overlap.1));
            let (x, y) = plot.centre(overlap);
            let Some(at) = plot.position((x + 1, y + i32::from(leaves_sideways))) else { return };
            let room = Rect::new(at.x, at.y, widgets::inside(area).right() - at.x, 1);
            let labels = [" RKE1 → RKE2 ", " RKE2 "].map(|label| Span::styled(label, theme::OVERLAP.not_dim()));
            frame.render_widget(labels.into_iter().find(|label| label.width() <= room.width.into()), room);
        }
    }

    /// The piece of line at a spot, for when there is no room for a line between two spots.
    fn joint(&self, spot: Spot) -> &'static str {
        let spots = || self.track.iter().map(|&(_, spot)| spot);
        let is_level = |other: Spot| other.1 == spot.1;
        match (spots().rfind(|&other| other < spot).map(is_level), spots().find(|&other| other > spot).map(is_level)) {
            (Some(true), Some(true)) => "━",
            (Some(true), Some(false)) => "┛",
            (Some(false), Some(true)) => "┏",
            (Some(false), Some(false)) => "┃",
            _ => "●",
        }
    }

    fn draw_axes(&self, frame: &mut Frame, plot: &Plot) {
        let Plot { area, cell_width, row_height, .. } = *plot;
        for &minor in &plot.minors {
            let label = Rect::new(area.x - LABEL, plot.centre((0, minor)).1 as u16, LABEL, 1);
            let has_gap = minor > plot.minors[0] && !plot.minors.contains(&(minor - 1));
            frame.render_widget(
                Span::raw(format!("{}{}", Minor::new(self.major, minor), if has_gap { "⋮" } else { "" })),
                label,
            );
        }
        for (column, left) in plot.columns.iter().copied().zip((area.x..).step_by(cell_width.into())) {
            let name = self.columns[column].as_ref().map_or("no Rancher".into(), |version| {
                if cell_width >= 9 { version.to_string() } else { version.minor().to_string() }
            });
            let name = if column > plot.columns[0] && !plot.columns.contains(&(column - 1)) {
                format!("…{name}")
            } else {
                name
            };
            frame.render_widget(Line::from(name).centered(), Rect::new(left, area.bottom(), cell_width, 1));
            for &minor in &plot.minors {
                let (x, y) = plot.centre((column, minor));
                if !self.in_range.contains(&(column, minor)) {
                    plot.put(frame, (x, y), "·", theme::FAINT);
                    continue;
                }
                let rows = if self.in_range.contains(&(column, minor + 1)) { row_height } else { 1 };
                for (x, up) in (left..left + cell_width).flat_map(|x| (0..rows).map(move |up| (x, up))) {
                    plot.put(frame, (x.into(), y - i32::from(up)), "░", theme::GOOD);
                }
            }
        }
    }
}

/// The part of a picture that fits, and where it goes.
struct Plot {
    area: Rect,
    columns: Vec<usize>,
    minors: Vec<u16>,
    cell_width: u16,
    row_height: u16,
}

impl Plot {
    fn new(picture: &Picture, inside: Rect, (column, minor): Spot) -> Option<Self> {
        let (width, height) =
            (inside.width.checked_sub(LABEL)?, inside.height.checked_sub(1).filter(|&rows| rows > 0)?);
        let cell_width = (width / widgets::cells(picture.columns.len())).clamp(NARROWEST, MAX_WIDTH);
        let (first, last) = (picture.track[0].1, picture.track[picture.track.len() - 1].1);
        let kept =
            [Some(last), Some(first), Some((column, minor)), picture.overlap].into_iter().flatten().collect_vec();
        let columns =
            fitting(0..picture.columns.len(), (width / cell_width).into(), &kept.iter().map(|it| it.0).collect_vec());
        let minors = picture.minors.start.into()..picture.minors.end.into();
        let minors = fitting(minors, height.into(), &kept.iter().map(|it| it.1.into()).collect_vec());
        let minors = minors.into_iter().map(widgets::cells).collect_vec();
        let row_height = if 2 * minors.len() <= usize::from(height) + 1 { 2 } else { 1 };
        let size =
            (widgets::cells(columns.len()) * cell_width, widgets::cells(minors.len()).checked_sub(1)? * row_height + 1);
        let area = Rect::new(inside.x + LABEL + (width - size.0) / 2, inside.y + (height - size.1) / 2, size.0, size.1);
        Some(Self { area, columns, minors, cell_width, row_height })
    }

    fn has(&self, (column, minor): Spot) -> bool {
        self.columns.contains(&column) && self.minors.contains(&minor)
    }

    fn centre(&self, (column, minor): Spot) -> (i32, i32) {
        let across = self.columns.partition_point(|&it| it < column) as i32;
        let up = self.minors.partition_point(|&it| it < minor) as i32;
        let x = i32::from(self.area.x + self.cell_width / 2) + across * i32::from(self.cell_width);
        (x, i32::from(self.area.bottom()) - 1 - up * i32::from(self.row_height))
    }

    fn position(&self, (x, y): (i32, i32)) -> Option<Position> {
        Some(Position::new(x.try_into().ok()?, y.try_into().ok()?)).filter(|&at| self.area.contains(at))
    }

    fn put(&self, frame: &mut Frame, point: (i32, i32), symbol: &str, style: Style) {
        if let Some(at) = self.position(point) {
            frame.buffer_mut()[at].set_symbol(symbol).set_style(Style::reset().patch(style));
        }
    }

    fn draw_line(&self, frame: &mut Frame, from: Spot, to: Spot) {
        let ((left, bottom), (right, top)) = (self.centre(from), self.centre(to));
        (left..right).for_each(|x| self.put(frame, (x, bottom), "━", theme::ACCENT));
        (top..bottom).for_each(|y| self.put(frame, (right, y), "┃", theme::ACCENT));
    }
}

/// At most `size` of `all`. `kept` has the path's end and start, and the cluster's place. Those come first, and then
/// the rest of the path, from the nearest to that place.
fn fitting(all: Range<usize>, size: usize, kept: &[usize]) -> Vec<usize> {
    let rank = |it: &usize| {
        (
            kept.iter().position(|own| own == it).unwrap_or(kept.len()),
            !(kept[1]..=kept[0]).contains(it),
            it.abs_diff(kept[2]),
        )
    };
    all.ordered_by_key(rank).take(size).ordered().collect()
}
