//! Which clusters are planned, and what is assumed of them.

use super::NotPlanned;
use crate::estate::{Cluster, Estate, Install, Managed};
use crate::finding::{Finding, Rule, Severity};
use crate::rules::{LeftOut, Objections, Role, Rules, State, Weight};

/// A cluster that is planned.
#[derive(Debug, Clone)]
pub struct Member<'a> {
    pub name: &'a str,
    pub state: State,
}

/// Sorts the clusters into those that are planned and those that are not, and says what was assumed of them.
pub fn enrol<'a>(rules: &Rules, estate: &'a Estate) -> (Vec<Member<'a>>, Vec<NotPlanned>, Vec<Finding>) {
    let (mut members, mut not_planned, mut remarks) = (Vec::new(), Vec::new(), Vec::new());
    for cluster in &estate.clusters {
        let state = State::of(cluster, rules);
        let assumptions = Objections::worded(rules.catalog, |out| assumptions(cluster, state.as_ref(), out));
        remarks.extend(assumptions.into_iter().map(|it| it.finding.about(Some(&cluster.name), None)));
        match state {
            Ok(state) => members.push(Member { name: &cluster.name, state }),
            Err(LeftOut::Because(cause)) => {
                not_planned.push(NotPlanned { cluster: cluster.name.clone(), cause: cause.into() })
            }
            Err(LeftOut::Embedded) => {}
        }
    }
    if rules.rancher.is_some() && rules.install == Install::Helm && !estate.clusters.iter().any(|cluster| cluster.local)
    {
        let text = "No cluster is marked as the local one, which Rancher runs on. So it gets no steps, and each Rancher step \
                    states the range that it has to be in.";
        remarks.push(Finding::new(Severity::Note, Rule::NotPlanned, text.into()));
    }
    (members, not_planned, remarks)
}

fn assumptions(cluster: &Cluster, state: Result<&State, &LeftOut>, out: &mut Objections) {
    match state {
        Err(LeftOut::Because(cause)) => out.raise(Weight::Unverified, Rule::NotPlanned, None, || {
            format!("This cluster is not planned, because {cause}. The steps may take Rancher past what it supports.")
        }),
        Err(LeftOut::Embedded) => out.raise(Weight::Note, Rule::NotPlanned, None, || {
            "The cluster inside Rancher's Docker image moves with the image, and gets no step.".into()
        }),
        Ok(state) => {
            if state.role == Role::Imported && cluster.managed != Some(Managed::Imported) {
                out.raise(Weight::Warning, Rule::ImportedOnly, None, || {
                    format!(
                        "This Rancher cannot provision {}, so the cluster is planned as imported. Mark it so.",
                        state.distribution
                    )
                });
            }
            if cluster.windows.is_none() {
                out.raise(Weight::Warning, Rule::WindowsSupport, None, || {
                    "It is unknown whether the cluster has Windows nodes. It is planned as if it had none.".into()
                });
            }
        }
    }
}
