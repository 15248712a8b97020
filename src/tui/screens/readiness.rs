//! The Readiness screen: what the live estate says of the next steps, as the answers come.

use ratatui::Frame;
use ratatui::layout::Constraint::Fill;
use ratatui::layout::{Layout, Position, Rect};
use ratatui::text::{Line, Span};

use crate::estate::Edit;
use crate::report::preflight::{sections, state_in_words, tally, verdicts};
use crate::text::{count, printable, some_of};
use crate::tui::dialogs::Reader;
use crate::tui::effect::Effect;
use crate::tui::keys::Press::Char;
use crate::tui::keys::{Binding, ENTER, Motion, bind};
use crate::tui::theme;
use crate::tui::view::{Context, Keyed, View, passes};
use crate::tui::widgets::{self, Cursor, Lines};

const MAX_NAMES: usize = 4;
const INVITATION: &str = "Press r to ask the live clusters whether the next steps can start. It only reads, through your \
    kubectl, so sign in first.";

struct Row {
    lead: Span<'static>,
    text: String,
    /// The paragraphs of its details. A heading has none.
    details: Vec<String>,
}

#[derive(Default)]
pub struct Checks {
    rows: Vec<Row>,
    /// The revision of the answers and the filter that the rows are of.
    listed: (u64, String),
    cursor: Cursor,
    details: Lines,
    list_area: Rect,
    details_area: Rect,
}

#[derive(Clone, Copy)]
pub enum Action {
    Ask,
    Record,
    Open,
}

fn paragraphs(texts: &[String], width: u16) -> Lines {
    texts.iter().flat_map(|text| widgets::wrapped(&printable(text), theme::PLAIN, width)).collect()
}

impl Checks {
    fn selected(&self) -> Option<&Row> {
        self.rows.iter().skip(self.cursor.index).find(|row| !row.details.is_empty())
    }

    fn list(&mut self, cx: &Context) {
        self.rows.clear();
        let Some(preflight) = cx.readiness.as_ref().map(|it| &it.results) else { return };
        for it in verdicts(preflight) {
            let line =
                |most| format!("{}: {}: {}", state_in_words(it.state, false), some_of(&it.clusters, most), it.text);
            let details = vec![line(usize::MAX), tally(preflight)];
            self.rows.push(Row { lead: theme::readiness(it.state), text: line(MAX_NAMES), details });
        }
        self.rows.retain(|row| passes(&cx.filter, || row.details[0].clone()));
        for (section, mut entries) in sections(preflight) {
            entries.retain(|entry| passes(&cx.filter, || entry.line(usize::MAX)));
            let heading = Span::styled(section.to_string(), theme::ACCENT);
            self.rows.extend(entries.first().map(|_| Row { lead: heading, text: String::new(), details: Vec::new() }));
            self.rows.extend(entries.iter().map(|entry| Row {
                lead: "  ".into(),
                text: entry.line(MAX_NAMES),
                details: vec![entry.line(usize::MAX), entry.remedy(), entry.first.source.clone()],
            }));
        }
    }
}

impl Keyed for Checks {
    type Action = Action;
    const BINDINGS: &[Binding<Action>] = &[
        bind(&[Char('r')], Action::Ask, "read", "ask the live clusters"),
        bind(&[Char('w')], Action::Record, "record", "write the settled risks into the estate"),
        bind(&[ENTER, Char('d')], Action::Open, "open", "the whole result"),
    ];

    fn act(&mut self, action: Action, cx: &mut Context) {
        match (action, &cx.readiness, self.selected()) {
            (Action::Ask, ..) => cx.run(Effect::Preflight),
            (Action::Record, Some(update), _) if cx.asking.is_none() => {
                let mut estate = cx.session.estate().clone();
                let changed = count(update.results.record(&mut estate), "new answer");
                cx.edit(Edit::Answers(estate.into()), format!("Recorded {changed}. u undoes it, and Ctrl-S saves."));
            }
            (Action::Open, _, Some(row)) => {
                let details = row.details.clone();
                cx.open(Reader::new("Result", move |width, _| paragraphs(&details, width)));
            }
            _ => cx.say("The clusters have not been read yet."),
        }
    }
}

impl View for Checks {
    fn arrange(&mut self, area: Rect, cx: &Context) {
        if (self.listed.0, &self.listed.1) != (cx.readiness_revision, &cx.filter) {
            self.listed = (cx.readiness_revision, cx.filter.clone());
            self.list(cx);
        }
        [self.list_area, self.details_area] =
            Layout::vertical([Fill(if self.rows.is_empty() { 0 } else { 3 }), Fill(2)]).areas(area);
        let inside = widgets::inside(self.list_area);
        self.cursor.arrange(self.rows.len(), inside);
        let advice = [cx.readiness.as_ref().map_or(INVITATION.into(), |it| tally(&it.results))];
        self.details = paragraphs(self.selected().map_or(&advice, |row| &row.details), widgets::inside(area).width);
    }

    fn draw(&self, frame: &mut Frame, cx: &Context) {
        let title = match (&cx.readiness, &cx.asking) {
            (Some(it), Some(_)) => format!("Read {} of {}. Esc stops", it.read, count(it.clusters, "cluster")),
            (None, Some(_)) => "Starting kubectl. Esc stops".into(),
            _ => "Readiness".into(),
        };
        frame.render_widget(widgets::pane(title).title_bottom(self.cursor.position()), self.list_area);
        let width = usize::from(widgets::inside(self.list_area).width);
        self.cursor.draw(frame, &|index| {
            let Row { lead, text, .. } = &self.rows[index];
            Line::from(vec![lead.clone(), widgets::fit(&printable(text), width.saturating_sub(lead.width())).into()])
        });
        widgets::draw_text(
            frame,
            self.details_area,
            if self.rows.is_empty() { "Readiness" } else { "Details" },
            &self.details,
            "d",
        );
    }

    fn step(&mut self, motion: Motion, _: &mut Context) {
        self.cursor.step(motion);
    }

    fn click(&mut self, at: Position, cx: &mut Context) {
        if self.cursor.click(at) == Some(true) {
            self.act(Action::Open, cx);
        }
    }
}
