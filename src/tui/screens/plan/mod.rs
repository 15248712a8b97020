//! The Plan screen.

mod actions;
mod contents;
mod header;
mod picture;
mod rows;
mod why;

use std::collections::HashSet;
use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Position, Rect};

use self::actions::Action;
use self::contents::Contents;
use self::picture::Picture;
use self::rows::Row;
use self::why::Depth;
use crate::estate::Route;
use crate::plan::{Plan, PlanError, Verdict};
use crate::rules::RancherPair;
use crate::text::{count, join};
use crate::tui::background::Derived;
use crate::tui::keys::Motion;
use crate::tui::theme;
use crate::tui::view::{Context, Keyed, View};
use crate::tui::widgets::{self, Cursor, Lines};

/// From this width the steps have the picture and the reasons beside them, and not below.
const WIDE: u16 = 120;

#[derive(Default)]
pub struct Steps {
    /// By the filter, and by whether the plan has all its parts.
    contents: Derived<(String, bool), Result<Arc<Contents>, PlanError>>,
    rest_of_plan: Derived<(), ()>,
    has_whole_plan: bool,
    is_stale: bool,
    rows: Vec<Row>,
    open: HashSet<String>,
    cursor: Cursor,
    /// The name of the selected row, which finds it again in the next plan.
    selected: Option<String>,
    /// How many steps were done when the rows were made.
    done: Option<usize>,
    picture: Option<Picture>,
    is_zoomed: bool,
    header: Lines,
    why: Lines,
    header_area: Rect,
    list_area: Rect,
    picture_area: Rect,
    why_area: Rect,
}

impl Steps {
    fn contents(&self) -> Option<&Arc<Contents>> {
        self.contents.get()?.as_ref().ok()
    }

    fn row(&self) -> &Row {
        self.rows.get(self.cursor.index).unwrap_or(&Row::Remarks)
    }

    /// The steps come first. The other routes and the findings in manifests follow, since they take longer.
    fn renew(&mut self, cx: &Context) -> bool {
        let revision = cx.session.revision();
        if revision.is_small() || revision.has_steps() {
            self.rest_of_plan.renew(revision, (), |revision, ()| _ = revision.whole_plan());
        }
        self.has_whole_plan = revision.has_whole_plan();
        let key = (cx.filter.clone(), self.has_whole_plan);
        let is_new = self.contents.renew(revision, key, |revision, (filter, _)| Contents::of(revision, &filter));
        self.is_stale = self.contents.key_at(revision).is_none_or(|(filter, _)| *filter != cx.filter);
        is_new
    }

    /// It starts as the outline. Once steps are ticked, it shows those and selects the next.
    fn list(&mut self, contents: &Contents) {
        let done = contents.plan.start.finished.len();
        let before = self.done.replace(done);
        let has_moved = before.unwrap_or_default() != done;
        if has_moved || before.is_none() && contents.phases.len() == 1 {
            self.open
                .extend(contents.phases.first().map(|it| it.heading.clone()).into_iter().chain([rows::DONE.into()]));
            self.selected = None;
        }
        self.rows = rows::of(contents, &self.open);
        let has_key =
            |row: &Row| row.steps().iter().any(|&it| Some(&contents.plan.steps[it].key) == self.selected.as_ref());
        let same =
            self.rows.iter().position(|row| Some(row.name(contents)) == self.selected.as_deref() || has_key(row));
        // A plan that cannot be trusted as it is opens on the reasons for that.
        let is_trusted = contents.plan.verdict == Verdict::Supported || done > 0 || contents.is_filtered;
        let first = self
            .rows
            .iter()
            .position(|row| matches!(row, Row::Phase { is_open: false, .. }) || !row.steps().is_empty());
        let same = same.filter(|&it| !contents.is_filtered || !self.rows[it].steps().is_empty());
        self.cursor.index = same.or(first.filter(|_| is_trusted)).unwrap_or_default();
    }

    /// Opens the selected row, or closes it or else the one that it is in.
    fn fold(&mut self, opens: bool) {
        let Some(contents) = self.contents().cloned() else { return };
        let (row, above) = (self.row(), &self.rows[..self.cursor.index]);
        let head = match row.is_open() {
            Some(is_open) if is_open != opens => Some(self.cursor.index),
            _ => above.iter().rposition(|it| !opens && it.depth() < row.depth()),
        };
        let Some(head) = head.filter(|&it| !contents.is_filtered || self.rows[it].depth() > 0) else { return };
        let (row, name) = (self.rows[head].clone(), self.rows[head].name(&contents).to_owned());
        self.open.remove(&name);
        self.open.extend(opens.then_some(name));
        self.rows = rows::of(&contents, &self.open);
        let is_same = |it: &Row| match (it, &row) {
            (Row::Phase { index, .. }, Row::Phase { index: own, .. }) => index == own,
            _ => it.name(&contents) == row.name(&contents),
        };
        self.cursor.index = self.rows.iter().position(is_same).unwrap_or(head);
        self.cursor
            .reveal(1 + self.rows[self.cursor.index + 1..].iter().take_while(|it| it.depth() > row.depth()).count());
    }

    /// The picture is of the selected step's cluster. On any other row, it stays as it is.
    fn follow_selection(&mut self, contents: &Contents, is_new: bool, cx: &Context) {
        let (plan, shown) = (&contents.plan, self.picture.as_ref().map(|picture| &picture.cluster));
        self.selected = Some(self.row().name(contents).into());
        let wanted = self.row().first_step(plan).and_then(|step| step.cluster.as_ref()).or(shown);
        if is_new || wanted != shown {
            let ranchers = RancherPair::new(cx.session.catalog, &plan.start, plan.as_of);
            let stepped = plan.steps.iter().filter_map(|it| it.cluster.as_ref());
            let names = wanted.into_iter().chain(plan.overlaps.iter().map(|it| &it.cluster)).chain(stepped);
            let named = names.filter_map(|name| plan.start.clusters.iter().find(|it| it.name == *name));
            self.picture = named.chain(&plan.start.clusters).find_map(|cluster| Picture::of(cluster, plan, &ranchers));
        }
    }

    fn split(&mut self, area: Rect) {
        let [header_area, body] = Layout::vertical([Length(widgets::cells(self.header.len())), Fill(1)]).areas(area);
        let picture = self.picture.as_ref().map(Picture::height);
        (self.header_area, self.list_area, self.picture_area) = (header_area, Rect::ZERO, Rect::ZERO);
        if self.rows.len() == 1 {
            self.why_area = body;
        } else if self.is_zoomed && picture.is_some() {
            (self.picture_area, self.why_area) = (body, Rect::ZERO);
        } else if body.width >= WIDE {
            let [list_area, side] = Layout::horizontal([Length((body.width * 3 / 5).min(110)), Fill(1)]).areas(body);
            let height = picture.filter(|_| side.height >= 18).map_or(0, |best| best.min(side.height / 2));
            [self.picture_area, self.why_area] = Layout::vertical([Length(height), Fill(1)]).areas(side);
            self.list_area = list_area;
        } else {
            let height = widgets::cells(self.rows.len() + 2).min(body.height * 3 / 5);
            let [list_area, below] = Layout::vertical([Length(height), Fill(1)]).areas(body);
            // A step needs all the room for its reasons and risks.
            let has_picture = picture.is_some() && matches!(self.row(), Row::Phase { .. }) && below.height >= 7;
            let width = if has_picture { below.width * 3 / 5 } else { 0 };
            [self.why_area, self.picture_area] = Layout::horizontal([Fill(1), Length(width)]).areas(below);
            self.list_area = list_area;
        }
    }

    /// The id of the step after which the picture marks the cluster's place.
    fn place_in_picture(&self, contents: &Contents) -> usize {
        let last = |index: usize| contents.phases[index].steps().max();
        let index =
            if let Row::Phase { index, .. } = *self.row() { last(index) } else { self.row().steps().first().copied() };
        index.map_or(0, |index| index + 1)
    }
}

/// `11 steps · leave RKE1 · community`.
fn title(contents: &Contents) -> String {
    let Plan { steps, goal, route, start, .. } = &*contents.plan;
    let shown: usize = contents.phases.iter().flat_map(|it| &it.like).map(|like| like.len()).sum();
    let all = count(steps.len(), "step");
    let parts = [
        Some(if shown < steps.len() { format!("{shown} of {all}") } else { all }),
        Some(format!("goal: {goal}")),
        (*route != Route::default()).then(|| route.to_string()),
        start.rancher.as_ref().map(|rancher| rancher.edition.to_string()),
    ];
    join(parts.into_iter().flatten(), " · ")
}

impl View for Steps {
    fn arrange(&mut self, area: Rect, cx: &Context) {
        let is_new = self.renew(cx);
        let Some(contents) = self.contents().cloned() else {
            let text = match self.contents.get() {
                _ if cx.session.estate().is_empty() => "Press n to enter what you run, or o to open an example.".into(),
                Some(Err(error)) if !self.is_stale => {
                    format!("There is no plan: {error}. Press g to change the goal, or W the schedule.")
                }
                _ => "Planning…".into(),
            };
            (self.rows, self.done, self.why_area) = (Vec::new(), None, area);
            return self.why = widgets::wrapped(&text, theme::PLAIN, widgets::inside(area).width);
        };
        let before = self.done;
        if is_new {
            self.list(&contents);
        }
        self.follow_selection(&contents, is_new, cx);
        self.header = header::lines(&contents.plan, &contents.figures, area.width);
        self.split(area);
        let inside = widgets::inside(self.list_area);
        self.cursor.arrange(self.rows.len(), inside);
        if before != self.done {
            self.cursor.reveal(usize::from(inside.height) / 2);
            self.cursor.arrange(self.rows.len(), inside);
        }
        let room = widgets::inside(self.why_area);
        // One more than fit shows that the text runs over.
        let lines = |depth| why::lines(self.row(), &contents, room.width, usize::from(room.height) + 1, depth);
        self.why = Some(lines(Depth::Sourced))
            .filter(|it| it.len() <= room.height.into())
            .unwrap_or_else(|| lines(Depth::Brief));
    }

    fn draw(&self, frame: &mut Frame, cx: &Context) {
        let Some(contents) = self.contents() else {
            return widgets::draw_text(frame, self.why_area, "Plan", &self.why, "");
        };
        widgets::draw_lines(frame, self.header_area, &self.header);
        frame.render_widget(widgets::pane(title(contents)).title_bottom(self.cursor.position()), self.list_area);
        let width = widgets::inside(self.list_area).width.into();
        self.cursor.draw(frame, &|index| {
            let mut line = rows::line(&self.rows[index], contents, width);
            if let Some(state) = rows::readiness(&self.rows[index], &contents.plan, cx) {
                line.spans[1] = theme::readiness(state);
            }
            line
        });
        if let Some(picture) = &self.picture {
            picture.draw(frame, self.picture_area, self.place_in_picture(contents));
        }
        widgets::draw_text(frame, self.why_area, &why::title(self.row(), contents), &self.why, "d for all");
    }

    fn is_stale(&self) -> bool {
        self.is_stale
    }

    fn is_busy(&self) -> bool {
        self.contents.is_stale() || !self.has_whole_plan
    }

    fn step(&mut self, motion: Motion, _: &mut Context) {
        match motion {
            Motion::Left | Motion::Right => self.fold(motion == Motion::Right),
            _ => self.cursor.step(motion),
        }
    }

    fn click(&mut self, at: Position, cx: &mut Context) {
        if self.picture_area.contains(at) {
            self.act(Action::Zoom, cx);
        } else if self.cursor.click(at) == Some(true) {
            self.act(Action::Open, cx);
        }
    }
}
