//! A runbook as a CommonMark parser reads it.

use std::collections::BTreeMap;
use std::fs;

use itertools::Itertools;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::support::{AS_OF, ranchpath, text};

pub struct Runbook {
    pub text: String,
    /// As they stand.
    pub blocks: Vec<Block>,
    /// As the operator comes to them: those of a shared procedure are here for each step that follows it.
    pub followed: Vec<Block>,
    /// As GitHub makes them from headings.
    pub anchors: Vec<String>,
    pub links: Vec<String>,
}

#[derive(Clone)]
pub struct Block {
    pub language: String,
    /// The anchor of the heading above it.
    pub under: String,
    /// The last paragraph before it.
    pub lead: String,
    pub code: String,
    /// The values of its step, which are pasted first.
    pub values: String,
    /// Whether it looks for a risk or a removed API, and so not one of the step's own.
    pub is_for_risk: bool,
}

pub fn events(markdown: &str) -> Parser<'_> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH)
}

/// A step without a heading of its own has its number before its title.
fn number_in_title(text: &str) -> Option<usize> {
    text.strip_prefix("Step ")?.split_once(", ")?.0.parse().ok()
}

impl Runbook {
    pub fn of(estate: &str, flags: &str) -> Self {
        let as_of = if flags.contains("--as-of") { String::new() } else { format!("--as-of {AS_OF}") };
        let output =
            ranchpath(&format!("plan - --format markdown {as_of} {flags}")).write_stdin(estate).output().unwrap();
        assert!(matches!(output.status.code(), Some(0 | 1)), "{}\n{estate}", text(&output.stderr));
        Self::read(text(&output.stdout))
    }

    /// Each file of the folder, by its name.
    pub fn folder(estate: &str, flags: &str) -> BTreeMap<String, Self> {
        let folder = tempfile::tempdir().unwrap();
        ranchpath(&format!("plan - --as-of {AS_OF} {flags} -o"))
            .arg(folder.path())
            .write_stdin(estate)
            .assert()
            .success();
        let files = folder.path().read_dir().unwrap().map(Result::unwrap);
        files
            .map(|it| (it.file_name().into_string().unwrap(), Self::read(fs::read_to_string(it.path()).unwrap())))
            .collect()
    }

    pub fn read(text: String) -> Self {
        let (mut blocks, mut anchors, mut links, mut words) =
            (Vec::new(), Vec::<String>::new(), Vec::new(), String::new());
        let (mut language, mut lead) = (String::new(), String::new());
        let (mut is_for_risk, mut visits, mut under) = (false, Vec::new(), String::new());
        for event in events(&text) {
            match event {
                Event::Start(Tag::Heading { .. } | Tag::Paragraph) => words.clear(),
                Event::End(TagEnd::Paragraph) => {
                    is_for_risk = words.starts_with("For the risk") || is_for_risk && words != "Then take the step.";
                    lead.clone_from(&words);
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                    (language, words) = (info.to_string(), String::new())
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => {
                    panic!("a template's line is indented by mistake")
                }
                Event::Start(Tag::Link { dest_url, .. }) => {
                    let procedure = dest_url.strip_prefix('#').filter(|it| it.starts_with("procedure-"));
                    visits.extend(procedure.map(|it| (under.clone(), it.to_owned(), String::new())));
                    links.push(dest_url.to_string());
                }
                Event::Text(more) | Event::Code(more) => {
                    under = number_in_title(&more).map_or(under, |step| format!("step-{step}"));
                    words += &more;
                }
                Event::End(TagEnd::Heading(_)) => {
                    anchors.push(
                        words
                            .to_lowercase()
                            .replace(' ', "-")
                            .replace(|it: char| !it.is_alphanumeric() && it != '-', ""),
                    );
                    under.clone_from(&anchors[anchors.len() - 1]);
                }
                Event::End(TagEnd::CodeBlock) if words.starts_with("STEP=") => {
                    let (step, procedures) = words["STEP=".len()..].split_whitespace().next_tuple().unwrap();
                    let first = visits.len() - procedures.split(',').count();
                    visits[first..].iter_mut().for_each(|it| (it.0, it.2) = (format!("step-{step}"), words.clone()));
                }
                Event::End(TagEnd::CodeBlock) => {
                    blocks.push(Block {
                        language: language.clone(),
                        under: anchors.last().cloned().unwrap_or_default(),
                        lead: lead.clone(),
                        code: words.clone(),
                        values: String::new(),
                        is_for_risk: is_for_risk || lead.starts_with("Check the risks"),
                    });
                }
                _ => {}
            }
        }
        let mut followed = blocks.clone();
        for (step, procedure, values) in visits {
            let own = blocks.iter().filter(|it| it.under == procedure);
            followed.extend(own.map(|it| Block { under: step.clone(), values: values.clone(), ..it.clone() }));
        }
        Self { text, blocks, followed, anchors, links }
    }

    /// The text from a heading to the next.
    #[track_caller]
    pub fn section(&self, heading: &str) -> &str {
        let (_, rest) =
            self.text.split_once(&format!("# {heading}\n")).unwrap_or_else(|| panic!("no {heading} in\n{}", self.text));
        rest.split("\n##").next().unwrap()
    }

    /// The text of each step or of like steps, from the title on, by the first number.
    fn by_step(&self) -> Vec<(usize, String)> {
        let mut steps = Vec::<(usize, String)>::new();
        for section in self.text.split("\n### Step ").skip(1) {
            let (number, rest) = section.split("\n##").next().unwrap().split_once("\n\n").unwrap();
            steps.push((number.parse().unwrap(), String::new()));
            for line in rest.split_inclusive('\n') {
                steps.extend(line.split("**").nth(1).and_then(number_in_title).map(|it| (it, String::new())));
                steps.last_mut().unwrap().1 += line;
            }
        }
        steps
    }

    /// The number of the first step whose title holds `words`.
    #[track_caller]
    pub fn step(&self, words: &str) -> usize {
        let found = self.by_step().into_iter().find(|(_, text)| text.lines().next().unwrap().contains(words));
        found.unwrap_or_else(|| panic!("no {words} in\n{}", self.text)).0
    }

    #[track_caller]
    pub fn own_text(&self, step: usize) -> String {
        self.by_step().into_iter().find(|&(number, _)| number == step).expect("a title").1
    }

    /// The numbers of the steps that have a title or values of their own, in the order in which they stand.
    pub fn steps(&self) -> Vec<usize> {
        let with_values = |text: &str| {
            let numbers = text.lines().filter_map(|line| line.strip_prefix("  STEP="));
            numbers.map(|it| it.split(' ').next().unwrap().parse().unwrap()).collect_vec()
        };
        self.by_step()
            .into_iter()
            .flat_map(|(first, text)| [vec![first], with_values(&text)].concat())
            .unique()
            .collect()
    }

    /// The text of a step, and of the procedures that it follows.
    pub fn whole_step(&self, step: usize) -> String {
        let own = self.own_text(step);
        let numbers = own.split("](#procedure-").skip(1).map(|it| it.split(')').next().unwrap());
        numbers.fold(own.clone(), |text, number| text + self.section(&format!("Procedure {number}")))
    }

    /// The shell blocks of that step.
    #[track_caller]
    pub fn shell(&self, words: &str) -> Vec<&str> {
        self.shell_under(&format!("step-{}", self.step(words)))
    }

    pub fn shell_under(&self, anchor: &str) -> Vec<&str> {
        let own = self.followed.iter().filter(|it| it.under == anchor && !it.is_for_risk);
        own.filter(|it| it.language == "bash").map(|it| &*it.code).collect()
    }

    /// What the operator pastes first.
    pub fn setup(&self) -> String {
        self.shell_under("before-you-start").concat()
    }
}
