//! The risks of a step, each of which one key answers.

use indexmap::IndexMap;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Position, Rect};
use ratatui::text::{Line, Span};

use crate::catalog::Catalog;
use crate::estate::{Edit, Estate, Side};
use crate::finding::Applies;
use crate::plan::{Operation, Owner, Step};
use crate::text::count;
use crate::tui::keys::Press::Char;
use crate::tui::keys::{Binding, ENTER, ESC, Motion, bind};
use crate::tui::theme;
use crate::tui::view::{Context, Keyed, View};
use crate::tui::widgets::{self, Cursor, Lines};

const WIDTH: u16 = 100;
const HEIGHT: usize = 20;

struct Item {
    id: String,
    title: String,
    text: String,
    source: String,
    /// Those whose answer it is.
    owners: Vec<Owner>,
    /// What the plan said, or else what the user has said since.
    applies: Option<bool>,
}

pub struct Risks {
    items: Vec<Item>,
    cursor: Cursor,
    details: Lines,
    area: Rect,
    details_area: Rect,
}

#[derive(Clone, Copy)]
pub enum Action {
    Answer(Option<bool>),
    Close,
}

impl Risks {
    /// A step that is there only "if that applies" has its own gate first. `None` if there is nothing to answer.
    pub fn of<'p>(catalog: &Catalog, steps: impl Iterator<Item = &'p Step>) -> Option<Self> {
        let mut items = IndexMap::<&str, Item>::new();
        for step in steps {
            let owner = step.guarded.as_deref().map_or_else(|| step.operation.owner(), Operation::owner);
            let mut add = |id: &'p str, new: &dyn Fn() -> (String, String, String, Option<bool>)| {
                let item = items.entry(id).or_insert_with(|| {
                    let (title, text, source, applies) = new();
                    Item { id: id.into(), title, text, source, owners: Vec::new(), applies }
                });
                item.owners.push(owner.clone());
            };
            if let Some((id, reason)) =
                step.rule.as_ref().filter(|id| step.check && catalog.gate(id).is_some()).zip(step.reasons.first())
            {
                add(id, &|| (step.text.clone(), reason.text.clone(), reason.source.clone(), None));
            }
            for risk in &step.risks {
                let applies = (risk.applies == Applies::Yes).then_some(true);
                add(&risk.id, &|| {
                    (format!("{} ({})", risk.title, risk.harm), risk.in_full(), risk.source.clone(), applies)
                });
            }
        }
        let items = Vec::from_iter(items.into_values());
        let cursor = Cursor::at(items.iter().position(|it| it.applies.is_none()).unwrap_or_default());
        let (details, area, details_area) = Default::default();
        Some(Self { items, cursor, details, area, details_area }).filter(|it| !it.items.is_empty())
    }
}

fn answered(estate: &Estate, owners: &[Owner], id: &str, applies: Option<bool>) -> Estate {
    let mut estate = estate.clone();
    estate.answer(owners.iter().map(|owner| match owner {
        Owner::Cluster(name) => (Some(&**name), Side::None, id, applies),
        Owner::Rancher => (None, Side::Old, id, applies),
        Owner::NewRancher => (None, Side::New, id, applies),
    }));
    estate
}

impl Keyed for Risks {
    type Action = Action;
    const BINDINGS: &[Binding<Action>] = &[
        bind(&[Char('y')], Action::Answer(Some(true)), "applies", "it applies to us"),
        bind(&[Char('n')], Action::Answer(Some(false)), "does not", "it does not"),
        bind(&[Char('x')], Action::Answer(None), "not sure", "take the answer back"),
        bind(&[ESC, ENTER, Char('q')], Action::Close, "close", "close"),
    ];

    fn act(&mut self, action: Action, cx: &mut Context) {
        let Action::Answer(applies) = action else { return cx.close() };
        let item = &mut self.items[self.cursor.index];
        let (id, owners) = (item.id.clone(), item.owners.clone());
        if owners.contains(&Owner::NewRancher) && cx.session.estate().new_rancher.is_none() {
            return cx.say("The new Rancher is not installed yet, so the estate has no place for its answers.");
        }
        let verdict = applies.map_or("is not answered", |applies| if applies { "applies" } else { "is ruled out" });
        let done = format!("{id} {verdict}. Ctrl-S saves it.");
        cx.edit_by(move |revision| Edit::Answers(answered(revision.estate(), &owners, &id, applies).into()), done);
        item.applies = applies;
        self.cursor.step(Motion::Down);
    }
}

impl View for Risks {
    fn arrange(&mut self, area: Rect, _: &Context) {
        self.area = widgets::centred(area, WIDTH, HEIGHT);
        let inside = widgets::inside(self.area);
        let rows = widgets::cells(self.items.len()).min(inside.height / 3);
        let [list_area, _gap, details_area] = Layout::vertical([Length(rows), Length(1), Fill(1)]).areas(inside);
        self.cursor.arrange(self.items.len(), list_area);
        let Item { id, title, text, source, owners, .. } = &self.items[self.cursor.index];
        let whose = match &owners[..] {
            [Owner::Cluster(name)] => name.to_string(),
            [Owner::Cluster(_), ..] => count(owners.len(), "cluster"),
            _ => "Rancher, and its clusters that have no answer of their own".into(),
        };
        let parts = [
            (title.clone(), theme::STRONG),
            (text.clone(), theme::PLAIN),
            (format!("{id}, for {whose}. {source}"), theme::FAINT),
        ];
        self.details = parts.iter().flat_map(|(text, style)| widgets::wrapped(text, *style, inside.width)).collect();
        self.details_area = details_area;
    }

    fn draw(&self, frame: &mut Frame, _: &Context) {
        widgets::draw_dialog(
            frame,
            self.area,
            &format!("Does this apply to us? ({} of {})", self.cursor.index + 1, self.items.len()),
        );
        let width = usize::from(self.details_area.width).saturating_sub(13);
        self.cursor.draw(frame, &|index| -> Line {
            let (state, style) = match self.items[index].applies {
                Some(true) => ("! applies", theme::CAUTION.bold()),
                Some(false) => ("✓ ruled out", theme::GOOD),
                None => ("? unchecked", theme::PLAIN),
            };
            Span::styled(format!("{state:13}"), style) + Span::raw(widgets::fit(&self.items[index].title, width))
        });
        widgets::draw_lines(frame, self.details_area, &self.details);
    }

    fn step(&mut self, motion: Motion, _: &mut Context) {
        self.cursor.step(motion);
    }

    fn click(&mut self, at: Position, cx: &mut Context) {
        if self.cursor.click(at).is_none() && !self.area.contains(at) {
            cx.close();
        }
    }
}
