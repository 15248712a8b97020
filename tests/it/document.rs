//! A runbook as a CommonMark parser reads it.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::support::{AS_OF, ranchpath, text};

pub struct Runbook {
    pub text: String,
    pub blocks: Vec<Block>,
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
    /// Whether it looks for a risk or a removed API, and so not one of the step's own.
    pub is_for_risk: bool,
}

pub fn events(markdown: &str) -> Parser<'_> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH)
}

impl Runbook {
    pub fn of(estate: &str, flags: &str) -> Self {
        let as_of = if flags.contains("--as-of") { String::new() } else { format!("--as-of {AS_OF}") };
        let output =
            ranchpath(&format!("plan - --format markdown {as_of} {flags}")).write_stdin(estate).output().unwrap();
        assert!(matches!(output.status.code(), Some(0 | 1)), "{}\n{estate}", text(&output.stderr));
        Self::read(text(&output.stdout))
    }

    pub fn read(text: String) -> Self {
        let (mut blocks, mut anchors, mut links, mut words) =
            (Vec::new(), Vec::<String>::new(), Vec::new(), String::new());
        let (mut language, mut lead) = (String::new(), String::new());
        let mut is_for_risk = false;
        for event in events(&text) {
            match event {
                Event::Start(Tag::Heading { .. } | Tag::Paragraph) => words.clear(),
                Event::End(TagEnd::Paragraph) => {
                    is_for_risk = words.starts_with("Known risks") || is_for_risk && words != "Then take the step.";
                    lead.clone_from(&words);
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                    (language, words) = (info.to_string(), String::new())
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => {
                    panic!("a template's line is indented by mistake")
                }
                Event::Start(Tag::Link { dest_url, .. }) => links.push(dest_url.to_string()),
                Event::Text(more) | Event::Code(more) => words += &more,
                Event::End(TagEnd::Heading(_)) => {
                    anchors.push(
                        words
                            .to_lowercase()
                            .replace(' ', "-")
                            .replace(|it: char| !it.is_alphanumeric() && it != '-', ""),
                    );
                }
                Event::End(TagEnd::CodeBlock) => {
                    blocks.push(Block {
                        language: language.clone(),
                        under: anchors.last().cloned().unwrap_or_default(),
                        lead: lead.clone(),
                        code: words.clone(),
                        is_for_risk: is_for_risk || lead.starts_with("Check for the APIs"),
                    });
                }
                _ => {}
            }
        }
        Self { text, blocks, anchors, links }
    }

    /// The text from a heading to the next.
    #[track_caller]
    pub fn section(&self, heading: &str) -> &str {
        let (_, rest) =
            self.text.split_once(&format!("# {heading}\n")).unwrap_or_else(|| panic!("no {heading} in\n{}", self.text));
        rest.split("\n##").next().unwrap()
    }

    /// The number of the first step whose title holds `words`.
    #[track_caller]
    pub fn step(&self, words: &str) -> usize {
        let mut titles = self
            .text
            .split("### Step ")
            .skip(1)
            .map(|step| (step.lines().next().unwrap(), step.lines().nth(2).unwrap()));
        titles
            .find(|(_, title)| title.contains(words))
            .unwrap_or_else(|| panic!("no {words} in\n{}", self.text))
            .0
            .parse()
            .unwrap()
    }

    pub fn steps(&self) -> usize {
        self.text.matches("### Step ").count()
    }

    /// The shell blocks of that step.
    #[track_caller]
    pub fn shell(&self, words: &str) -> Vec<&str> {
        self.shell_under(&format!("step-{}", self.step(words)))
    }

    pub fn shell_under(&self, anchor: &str) -> Vec<&str> {
        let own = self.blocks.iter().filter(|it| it.under == anchor && !it.is_for_risk);
        own.filter(|it| it.language == "bash").map(|it| &*it.code).collect()
    }

    /// What the operator pastes first.
    pub fn setup(&self) -> String {
        self.shell_under("before-you-start").concat()
    }
}
