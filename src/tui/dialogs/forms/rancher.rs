//! The form for Rancher.

use super::{new_cluster, rancher_releases, words, words_of};
use crate::estate::{Edit, Estate, FieldError, Key, Rancher, RawFields, Table};
use crate::finding::{Finding, Severity};
use crate::plan::{Start, findings_at_start};
use crate::tui::dialogs::form::{Form, Subject};
use crate::tui::session::Session;
use crate::tui::view::{Context, Tab};

pub struct RancherForm;

pub fn rancher(session: &Session) -> Form<RancherForm> {
    let raw = session.estate().rancher.as_ref().map(RawFields::from).unwrap_or_default();
    Form::new("The Rancher that you run", RancherForm, raw)
}

impl Subject for RancherForm {
    type Value = Option<Rancher>;

    const FIELDS: &[(Key, &str, &str)] = &[
        (Key::VERSION, "Version", "leave empty if no Rancher manages the clusters"),
        (Key::EDITION, "Edition", "community"),
        (Key::INSTALL, "Installed by", "helm"),
        (Key::AIRGAP, "Air-gapped", "no"),
        (Key::CONTEXT, "Kube context", "a variable in the runbook"),
        (Key::RELEASE, "Helm release", "a variable in the runbook"),
        (Key::NAMESPACE, "Namespace", "cattle-system"),
        (Key::CONTAINER, "Container", "its name, if Docker runs it"),
        (Key::REGISTRY, "Registry", "that of its closed network"),
    ];

    fn choices(&self, key: Key, _: &RawFields, session: &Session) -> Vec<String> {
        match key {
            Key::VERSION => words(rancher_releases(session)),
            _ => words_of::<Rancher>(key),
        }
    }

    fn read(&self, raw: &RawFields, session: &Session) -> Result<Option<Rancher>, FieldError> {
        if raw.get(Key::VERSION).is_none() && !session.estate().clusters.iter().any(|cluster| cluster.local) {
            return Ok(None);
        }
        Rancher::read(raw).map(Some)
    }

    fn advice(&self, rancher: &Option<Rancher>, session: &Session) -> Option<Finding> {
        let alone = Estate { rancher: rancher.clone(), ..Estate::default() };
        let findings = findings_at_start(&Start::of(session.catalog, &alone, session.as_of()).estate);
        findings.into_iter().min_by_key(|it| it.severity).filter(|it| it.severity != Severity::Note)
    }

    fn submit(&self, rancher: Option<Rancher>, cx: &mut Context) {
        let is_first = cx.session.estate().is_empty();
        if rancher != cx.session.estate().rancher {
            let next = if is_first { "Now add its clusters, the local one too." } else { "Changed Rancher." };
            cx.edit(Edit::Rancher(rancher), next);
        }
        if is_first {
            cx.show(Tab::Estate);
            cx.open(new_cluster(RawFields::default(), &cx.session));
        }
    }
}
