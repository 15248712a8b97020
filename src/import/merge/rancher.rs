//! Decides Rancher's fields.

use super::Merge;
use crate::catalog::Edition;
use crate::estate::{Key, Owner, Rancher, RawFields, Side, Table, yes_or_no};
use crate::import::claims::{Claims, Trust};
use crate::import::conclude;
use crate::import::observation::{Observation, UNKNOWN_RANCHER};
use crate::io::InputError;
use crate::sorting::SortSlice;
use crate::text::list;
use crate::version::Version;

impl Merge<'_> {
    pub fn rancher(&mut self, stated: Claims, observations: &mut [Observation]) -> Result<(), InputError> {
        let mut claims = gather(stated, observations)?;
        if claims.is_empty() {
            let text = "No input mentions Rancher, so the clusters are planned without it. If you use Rancher, give \
                        --rancher VERSION.";
            if self.estate.is_empty() {
                self.report(&Owner::File, [(Key::NAME, vec![text.into()])].into(), Vec::new());
            }
            return Ok(());
        }
        self.report(&Owner::File, [(Key::NAME, Vec::new())].into(), Vec::new());
        self.side = self.side_of(&claims, observations)?;
        claims.unknown(Key::VERSION, UNKNOWN_RANCHER);
        let doubt = "The edition cannot be detected. Give --edition community or prime.";
        claims.probable(Key::EDITION, Edition::Community, doubt);

        let slot = if self.side == Side::Old { &mut self.estate.rancher } else { &mut self.estate.new_rancher };
        let (old, mut errors) = (slot.as_ref().map(RawFields::from).unwrap_or_default(), Vec::new());
        let (rancher, warnings) = conclude::read_valid(&mut claims, &old, &mut errors, Rancher::read).unzip();
        *slot = rancher.or(slot.take());
        self.report(&Owner::Rancher(self.side), warnings.unwrap_or_default(), errors);
        Ok(())
    }

    /// If the estate has two Ranchers, the inputs must show which one they describe.
    fn side_of(&self, claims: &Claims, observations: &[Observation]) -> Result<Side, InputError> {
        let (Some(old), Some(new)) = (&self.estate.rancher, &self.estate.new_rancher) else { return Ok(Side::Old) };
        let context = observations.iter().filter(|it| it.is_local()).find_map(Observation::context);
        let line = claims.get(Key::VERSION).and_then(|it| it.parse::<Version>().ok()).map(|it| it.minor());
        let fit = |rancher: &Rancher| {
            let has_line = line.is_some() && rancher.version.as_ref().map(Version::minor) == line;
            (context.is_some() && rancher.access.context.as_deref() == context, has_line)
        };
        if fit(old) == fit(new) {
            let error =
                InputError::new("the estate has two Ranchers, and the inputs do not show which one they describe");
            return Err(error.help("give --rancher VERSION, or give each its `context` and use --live"));
        }
        Ok(if fit(old) > fit(new) { Side::Old } else { Side::New })
    }
}

/// Collects the claims about Rancher, and refuses inputs from several Ranchers.
fn gather(mut claims: Claims, observations: &mut [Observation]) -> Result<Claims, InputError> {
    let is_listed_as_local =
        |it: &&mut Observation| it.claims.get(Key::LOCAL).is_some_and(|it| yes_or_no(it) == Ok(true));
    observations.iter_mut().filter(is_listed_as_local).for_each(Observation::mark_as_local);
    let [all, running] = [Trust::Recorded, Trust::Seen].map(|trust| {
        let versions = observations.iter().filter_map(|it| it.rancher.at_least(trust, Key::VERSION)?.parse().ok());
        let mut versions: Vec<Version> = versions.collect();
        versions.order_by(|a, b| b.cmp(a));
        versions.dedup_by(|vague, exact| vague.could_be(exact));
        versions
    });
    if all.len() > 1 && claims.get(Key::VERSION).is_none() {
        let clash = InputError::new(format!("the inputs have Rancher at {}, and an estate has one", list(&all, "and")));
        let [running] = &running[..] else {
            return Err(clash.help("import the clusters of each by themselves, or give --rancher"));
        };
        claims.warn(Key::VERSION, format!("{} Its own setting says {running}.", clash.sentence()));
    }
    observations.iter_mut().for_each(|observation| claims.merge(std::mem::take(&mut observation.rancher)));
    Ok(claims)
}
