use super::Distribution::*;
use super::*;

fn version(text: &str) -> Version {
    text.parse().unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn every_known_spelling_is_read() {
    let head = format!("v2.9-{}-head", "0a".repeat(20));
    for (spelling, canonical, distribution) in [
        ("v1.22.17-rancher1-2", "v1.22.17-rancher1-2", Some(Rke1)),
        ("v1.24.15-rancher1", "v1.24.15-rancher1", Some(Rke1)),
        ("1.22.3-rancher1-1", "v1.22.3-rancher1-1", Some(Rke1)),
        ("v1.22.17", "1.22.17", None),
        (" V1.21.11+RKE2R1 ", "v1.21.11+rke2r1", Some(Rke2)),
        ("v1.22.17-rke2r1", "v1.22.17+rke2r1", Some(Rke2)),
        ("v1.21.2-k3s1", "v1.21.2+k3s1", Some(K3s)),
        ("v1.31.13-rc1+rke2r1", "v1.31.13-rc1+rke2r1", Some(Rke2)),
        ("v1.27.11+dev.9067f073", "1.27.11+dev.9067f073", None),
        ("v1.25.16+k3s4", "v1.25.16+k3s4", Some(K3s)),
        ("v1.27.9-eks-5e0fdde", "v1.27.9-eks-5e0fdde", Some(Eks)),
        ("1.30", "1.30", None),
        ("1.30.x", "1.30", None),
        ("25+", "1.25", None),
        ("1.27+", "1.27", None),
        ("1.21.11-gke.1100", "v1.21.11-gke.1100", Some(Gke)),
        ("1.27.101", "1.27.101", None),
        ("rancher-2.7.9", "2.7.9", None),
        ("v2.9.1 (0a1b2c3d4)", "2.9.1", None),
        ("Rancher v2.7.9", "2.7.9", None),
        ("Server Version: v1.26.4+k3s1", "v1.26.4+k3s1", Some(K3s)),
        ("v2.7.9-ent", "2.7.9-ent", None),
        ("v2.7.2-rc7", "2.7.2-rc7", None),
        ("v2.12.0-alpha8", "2.12.0-alpha8", None),
        ("v2.9-head", "2.9-head", None),
        (&head, &head[1..], None),
        ("v2.10.3-hotfix-5492.2", "2.10.3-hotfix-5492.2", None),
        ("v2.9.3-hotfix-ch.1.0ec4b6b88", "2.9.3-hotfix-ch.1.0ec4b6b88", None),
        ("v2.8.6-hotfix-ch-1-a8e77118f", "2.8.6-hotfix-ch-1-a8e77118f", None),
        ("v2.6.3-patch2", "2.6.3-patch2", None),
        ("v2.7.6-debug-41809-3", "2.7.6-debug-41809-3", None),
        ("v2.6.4-harvester3", "2.6.4-harvester3", None),
        ("103.3.1+up1.6.2", "1.6.2", None),
        ("104.0.0+up103.3.1+dev+up1.6.2", "1.6.2", None),
    ] {
        let read = version(spelling);
        assert_eq!((read.to_string().as_str(), read.distribution()), (canonical, distribution));
        assert_eq!(version(canonical), read);
    }
}

#[test]
fn what_names_no_version_is_refused() {
    let refused = ["", "1", "1.", "1.2.3.4", "1.x", "1.30+rke2r1", "1.2.3+rke2", "1.99999", "2.6.3-patch;rm"];
    for text in refused.into_iter().chain(["master-head", "dev", "containerd://1.7.11-k3s2"]) {
        assert!(text.parse::<Version>().is_err(), "{text}");
    }
}

#[test]
fn revisions_and_stages_order_as_their_vendors_mean_them() {
    for ascending in [
        &["1.9", "1.10", "1.10.0", "1.10.9", "1.10.10"][..],
        &["1.22.17", "1.22.17-rancher1", "1.22.17-rancher1-2", "1.22.17-rancher1-10", "1.22.17-rancher2-1"],
        &["1.31.1-rc2+rke2r1", "1.31.1-rc10+rke2r1", "1.31.1+rke2r1", "1.31.1+rke2r2", "1.31.1+rke2r10"],
        &["2.10.3-alpha8", "2.10.3-rc1", "2.10.3", "2.10.3-hotfix-5492.2", "2.10.4-rc1"],
        &["1.21.11-gke.900", "1.21.11-gke.1100"],
    ] {
        for pair in ascending.windows(2) {
            assert!(version(pair[0]) < version(pair[1]), "{pair:?}");
        }
    }
}

#[test]
fn a_span_end_without_a_patch_takes_in_its_whole_minor() {
    let span: Span = "2.6.3..2.7".parse().unwrap();
    let inside = ["2.6.2", "2.6.3", "2.6.3-patch2", "2.7.18", "2.8.0"].map(|text| span.contains(&version(text)));
    assert_eq!(inside, [false, true, true, true, false]);
    assert!(!"1.21".parse::<Span>().unwrap().contains(&version("1.30.0")));
}

#[test]
fn windows_releases_are_read_however_they_are_listed() {
    for spelling in ["2019,20H2", "20h2; ltsc2019", "Windows Server 2019 LTSC and 20H2", "2019 2019 20H2"] {
        assert_eq!(crate::text::list(WindowsRelease::parse_list(spelling).unwrap(), "and"), "2019 and 20H2");
    }
    for refused in ["true", "19", "Windows", "2019.1"] {
        assert!(WindowsRelease::parse_list(refused).is_err(), "{refused}");
    }
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn whatever_is_read_prints_as_something_that_reads_the_same(
        text in r"v?[0-9]{1,2}(\.[0-9]{1,2}){0,3}([-+](rc|alpha|ent|head|patch|dev|rke2r|k3s|rancher|eks-|gke\.|up1\.|é)[0-9]?){0,3}"
    ) {
        if let Ok(read) = text.parse::<Version>() {
            proptest::prop_assert_eq!(read.to_string().parse::<Version>(), Ok(read));
        }
    }
}
