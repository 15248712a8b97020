//! A Windows image that does not run on the hosts that its pod can land on.

use super::{Issue, Trip};
use crate::catalog::{Catalog, Isolation, WindowsServer};
use crate::finding::{Rule, Severity};
use crate::text::list;

/// Without one of these in an image's name, a tag such as 1809 may be anything.
const SIGNS: [&str; 6] = ["windows", "servercore", "nanoserver", "dotnet/framework", "ltsc", "10.0."];

/// The release that an image was built for, and the part of its tag that says so.
pub fn built_for<'c, 'i>(catalog: &'c Catalog, image: &'i str) -> Option<(&'c WindowsServer, &'i str)> {
    let lowered = image.to_lowercase();
    SIGNS.iter().find(|sign| lowered.contains(*sign))?;
    let (_, tag) = image.split('@').next()?.rsplit('/').next()?.split_once(':')?;
    tag.split(['-', '_']).find_map(|part| {
        let is_it = |known: &String| {
            known.strip_suffix('*').map_or(part.eq_ignore_ascii_case(known), |start| part.starts_with(start))
        };
        Some((catalog.tables.windows_releases.iter().find(|server| server.image_tags.iter().any(is_it))?, part))
    })
}

pub fn judge<'t>(trip: &Trip<'t>) -> Vec<Issue<'t>> {
    let catalog = trip.passage.catalog;
    let hosts = || trip.after.0.iter().filter_map(|host| host.windows.as_ref());
    let issues = trip.pod.images().filter_map(|image| {
        let (server, part) = built_for(catalog, image.text())?;
        let refusal =
            |host| catalog.windows_image(host, &server.release).filter(|row| row.isolation != Isolation::Process);
        let refusals: Vec<_> = hosts().filter_map(refusal).collect();
        let first = refusals.first()?;
        let text = format!(
            "The image is built for Windows {}, and will not run on {}.",
            server.release,
            list(refusals.iter().map(|it| &it.host), "or")
        );
        if refusals.len() < hosts().count() {
            let help =
                "Keep the pod on the hosts that suit it, with the nodeSelector node.kubernetes.io/windows-build.";
            return Some(Issue {
                basis: Some(&first.basis),
                ..Issue::new(Rule::WindowsImage, Severity::Warning, image, text, help)
            });
        }
        let newest = hosts().filter_map(|host| catalog.windows_server(host)).max_by_key(|it| it.build)?;
        let tag = newest.image_tags.first().cloned().unwrap_or(newest.release.to_string());
        let issue = Issue::new(Rule::WindowsImage, Severity::Error, image, text, format!("Rebuild it on {tag}."));
        // Only a base image is sure to be there under the other tag.
        let retagged = image.text().strip_suffix(part).filter(|it| it.starts_with("mcr.microsoft.com/windows"));
        Some(
            Issue { basis: Some(&first.basis), ..issue }
                .mended(false, [retagged.and_then(|it| trip.editor.reword(image, &format!("{it}{tag}")))]),
        )
    });
    issues.collect()
}
