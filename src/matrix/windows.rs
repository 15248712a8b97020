//! Windows Server: its dates, where it can be a node, and which images run on it.

use itertools::Itertools;

use super::{Cell, Grid, Mark, Matrix, Row, View};
use crate::catalog::{Isolation, Status, WindowsServer};
use crate::estate::{Cluster, Key};
use crate::sorting::SortIterator;
use crate::version::Distribution;

pub fn matrices() -> Vec<Matrix> {
    vec![
        Matrix::new("windows", "Windows Server dates", dates),
        Matrix::new("windows-nodes", "Windows nodes", nodes),
        Matrix::new("windows-images", "Windows host by image", images),
    ]
}

fn servers<'a>(view: View<'a, '_>) -> impl DoubleEndedIterator<Item = &'a WindowsServer> {
    view.catalog.tables.windows_releases.iter().filter(move |server| server.released.day <= view.as_of)
}

fn runs(cluster: &Cluster, server: &WindowsServer) -> bool {
    cluster.windows.iter().flatten().any(|release| *release == server.release)
}

fn dates<'a>(view: View<'a, '_>) -> Grid<'a> {
    let row = |server: &'a WindowsServer| {
        let details = vec![
            format!("Windows Server {} ({}) is build {}.", server.release, server.channel, server.build),
            view.dated("End of mainstream support", Some(server.mainstream_end)),
            view.dated("End of all support", Some(server.end())),
        ];
        let shared = Cell::explained(&server.basis, details).with_clusters(view.clusters(|it| runs(it, server)));
        let [released, mainstream, end] = [server.released, server.mainstream_end, server.end()].map(Cell::text);
        let left = view.time_left(view.catalog.windows_lifetime(&server.release));
        let cells = vec![Cell::text(server.channel), released, mainstream, end, left];
        Row::record(&server.release, cells, &shared.prefill(Key::WINDOWS, &server.release))
    };
    let columns = ["Channel", "Released", "Mainstream", "End", "Time left"];
    let legend = &[(Mark::Supported, "supported"), (Mark::Ended, "ended")];
    Grid::new("Windows", &columns, servers(view).rev().map(row).collect(), legend)
}

fn nodes<'a>(view: View<'a, '_>) -> Grid<'a> {
    let distributions = view.catalog.tables.windows_support.iter().map(|row| row.distribution);
    let distributions = distributions.ordered_set();
    let cell = |server: &WindowsServer, distribution: Distribution| {
        let rows: Vec<_> = view.catalog.windows_support(distribution, &server.release).collect();
        let best = rows.iter().min_by_key(|row| row.status);
        let (mark, verdict) = match best.map(|row| row.status) {
            Some(Status::Ga) => (Mark::Supported, "are supported"),
            Some(Status::Preview) => (Mark::Preview, "are a preview"),
            Some(Status::Ended) => (Mark::Ended, "were supported"),
            Some(Status::Unsupported) => (Mark::Unsupported, "are not supported"),
            None => (Mark::Unknown, "are not in the catalog"),
        };
        let places = rows.iter().filter(|row| row.status != Status::Unsupported).map(|row| {
            let cni = row.cni.as_ref().map(|cni| format!(", with {cni}")).unwrap_or_default();
            let preview = if row.status == Status::Preview { ", as a preview" } else { "" };
            format!("{}{cni}{preview}.", row.bounds_in_words())
        });
        let text = best.filter(|row| row.status != Status::Unsupported).map(|row| row.kubernetes.in_words());
        let mut details = vec![format!("Windows {} nodes on {distribution} {verdict}.", server.release)];
        details.extend(places);
        let bases = rows.iter().map(|row| &row.basis).collect();
        let clusters = view.clusters(|cluster| cluster.distribution == Some(distribution) && runs(cluster, server));
        let cell = Cell { text: text.unwrap_or_default(), details, bases, clusters, ..Cell::marked(mark) };
        cell.prefill(Key::DISTRIBUTION, distribution.key()).prefill(Key::WINDOWS, &server.release)
    };
    let row =
        |server: &WindowsServer| Row::new(&server.release, distributions.iter().map(|&it| cell(server, it)).collect());
    let legend = &[
        (Mark::Supported, "supported"),
        (Mark::Ended, "ended"),
        (Mark::Unsupported, "unsupported"),
        (Mark::Unknown, "unknown"),
    ];
    Grid::new("Windows", &distributions, servers(view).rev().map(row).collect(), legend)
}

fn images<'a>(view: View<'a, '_>) -> Grid<'a> {
    let images: Vec<&WindowsServer> = servers(view).filter(|server| !server.image_tags.is_empty()).collect();
    let cell = |host: &WindowsServer, image: &WindowsServer| {
        let row = view.catalog.windows_image(&host.release, &image.release);
        let (mark, verdict) = match row.map(|row| row.isolation) {
            Some(Isolation::Process) => (Mark::Supported, "runs on"),
            Some(Isolation::HypervOnly) => (Mark::Preview, "needs Hyper-V isolation, which Kubernetes lacks, on"),
            Some(Isolation::No) => (Mark::Unsupported, "does not run on"),
            None => (Mark::Unknown, "is not known to run on"),
        };
        let details = vec![
            format!("A {} image {verdict} a {} host.", image.release, host.release),
            format!("Its tags: {}.", image.image_tags.join(", ")),
        ];
        let bases = row.map(|row| &row.basis).into_iter().collect();
        let clusters = view.clusters(|cluster| host.build == image.build && runs(cluster, host));
        Cell { details, bases, clusters, ..Cell::marked(mark) }.prefill(Key::WINDOWS, &host.release)
    };
    let releases = images.iter().map(|image| &image.release).collect_vec();
    let row = |host: &WindowsServer| Row::new(&host.release, images.iter().map(|image| cell(host, image)).collect());
    let legend = &[
        (Mark::Supported, "runs"),
        (Mark::Preview, "Hyper-V only: not on Kubernetes"),
        (Mark::Unsupported, "does not run"),
    ];
    Grid::new("Host \\ image", &releases, servers(view).rev().map(row).collect(), legend)
}
