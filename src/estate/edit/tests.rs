use super::*;
use crate::catalog::Catalog;

const BY_HAND: &str = "\
# Production
[Rancher]
Version = 'v2.5.9'   # since May

# Pays the bills
[[cluster]]
version = \"1.19\"  # check this
name = 'shop'
distribution = \"RKE\"

[[cluster]]
name = \"edge\"
distribution = \"k3s\"
version = \"1.19\"
";

fn edited(text: &str, edit: impl Fn(&Estate, &Catalog) -> Edit) -> String {
    let catalog = Catalog::embedded();
    let estate = Estate::parse(text, &catalog).unwrap();
    edit(&estate, &catalog).apply(text, &estate).unwrap()
}

fn cluster(spec: &str, catalog: &Catalog) -> Cluster {
    RawFields::from_spec(spec).unwrap().cluster(catalog).unwrap()
}

fn stamped() -> String {
    BY_HAND.replace("# Production\n", "# Production\nformat = 1\n\n")
}

#[test]
fn only_the_changed_field_is_rewritten() {
    for line_end in ["\n", "\r\n"] {
        let text = BY_HAND.replace('\n', line_end);
        let text = edited(&text, |_, catalog| Edit::Replace(0, cluster("shop=rke1:1.20", catalog)));
        assert_eq!(text, stamped().replace("\"1.19\"  #", "\"1.20\"  #").replace('\n', line_end));
    }
}

#[test]
fn a_new_cluster_and_a_goal_go_at_the_end() {
    let text = edited(BY_HAND, |_, _| Edit::Goal(Goal::Supported { within: 30 }));
    let text = edited(&text, |_, catalog| Edit::Add(cluster("a \"b\"=rke2:1.22:windows=2019,2022", catalog)));
    let added = "\n[[cluster]]\nname = 'a \"b\"'\ndistribution = \"rke2\"\nversion = \"1.22\"\nwindows = [\"2019\", \"2022\"]\n";
    assert_eq!(text, stamped() + added + "\n[plan]\ngoal = \"supported\"\nwithin = 30\n");
}

#[test]
fn the_heading_outlives_the_first_table() {
    let text = edited(BY_HAND, |_, _| Edit::Rancher(None));
    assert!(text.starts_with("# Production\nformat = 1\n\n# Pays the bills\n[[cluster]]"), "{text}");
}

#[test]
fn deleting_a_cluster_takes_only_the_comments_that_touch_it() {
    let table = |name: &str| format!("[[cluster]]\nname = '{name}'\ndistribution = 'k3s'\nversion = '1.30'\n");
    let before = format!("format = 1\n\n{}# more on a\n\n# ---- EDGE ----\n", table("a"));
    let after = format!("\n# about c\n{}", table("c"));
    let text = format!("{before}\n# about b\n{}# hold = '1.31'\n{after}", table("b"));
    assert_eq!(edited(&text, |_, _| Edit::Remove(1)), before + &after);
}

#[test]
fn inline_clusters_stay_inline_with_their_comments() {
    let line = |name: &str| {
        format!("  # above {name}\n  {{ name = '{name}', distribution = 'k3s', version = '1.30' }}, # beside {name}\n")
    };
    let file = |lines: &[&str]| format!("format = 1\ncluster = [\n{}]\n", lines.concat());
    let (a, b) = (line("a"), line("b"));
    let text = file(&[&a, &b]);
    let added = "  { name = \"c\", distribution = \"eks\", version = \"1.31\" },\n";
    assert_eq!(edited(&text, |_, catalog| Edit::Add(cluster("c=eks:1.31", catalog))), file(&[&a, &b, added]));
    let changed = edited(&text, |_, catalog| Edit::Replace(1, cluster("b=k3s:1.31", catalog)));
    assert_eq!(changed, file(&[&a, &b.replace("'1.30'", "\"1.31\"")]));
    assert_eq!(edited(&text, |_, _| Edit::Remove(1)), file(&[&a]));
}

#[test]
fn clusters_in_any_layout_can_be_changed() {
    let catalog = Catalog::embedded();
    let fields = ["name = 'a'", "distribution = 'k3s'", "version = '1.30'"];
    for text in [format!("[cluster]\n{}", fields.join("\n")), format!("cluster = [{{ {} }}]", fields.join(", "))] {
        let text = edited(&text, |_, catalog| Edit::Add(cluster("b=eks:1.31", catalog)));
        let expected = [cluster("a=k3s:1.30", &catalog), cluster("b=eks:1.31", &catalog)];
        assert_eq!(Estate::parse(&text, &catalog).unwrap().clusters, expected);
    }
}

#[test]
fn every_edit_of_every_layout_changes_the_estate_by_that_edit_alone() {
    let catalog = Catalog::embedded();
    let (a, b) =
        ("name = 'a', distribution = 'rke1', version = '1.22'", "name = 'b', distribution = 'k3s', version = '1.22'");
    let lines = |fields: &str| fields.replace(", ", "\n");
    let (tall_a, tall_b, successor) = (lines(a), lines(b), "[cluster.successor]\nversion = '1.22.10'");
    for text in [
        format!("rancher.version = '2.6.14'\nplan.goal = 'latest'\ncluster = [{{ {a} }}, {{ {b} }}]"),
        format!("rancher = {{ version = '2.6.14' }}\ncluster = [\n{{ {a} }}, # a\n{{ {b} }} # b\n]"),
        format!("[[cluster]]\n{tall_a}\n{successor}\n[rancher]\nversion = '2.6.14'\n[[cluster]]\n{tall_b}"),
        format!("# x\n[[cluster]]\n{tall_a}\n[plan]\ngoal = 'latest'\n{successor}\n[[cluster]]\n{tall_b}\n# end"),
    ] {
        let before = Estate::parse(&text, &catalog).unwrap();
        let rancher = Rancher::read(&RawFields::default().with(Key::VERSION, Some("2.7.1"))).ok();
        let other = cluster("c=eks:1.23:hold=1.25", &catalog);
        let edits = [
            Edit::Rancher(None),
            Edit::Rancher(rancher),
            Edit::Goal(Goal::LeaveRke1),
            Edit::Route(Route::NewRancher),
            Edit::Schedule(Pace { soak: Some(3), ..Pace::default() }),
            Edit::Add(other.clone()),
        ];
        for edit in edits
            .into_iter()
            .chain([0, 1].into_iter().flat_map(|it| [Edit::Remove(it), Edit::Replace(it, other.clone())]))
        {
            let mut expected = before.clone();
            match edit.clone() {
                Edit::Rancher(rancher) => expected.rancher = rancher,
                Edit::Goal(goal) => expected.intent.goal = Some(goal),
                Edit::Route(route) => expected.intent.route = route,
                Edit::Schedule(pace) => expected.pace = pace,
                Edit::Add(cluster) => expected.clusters.push(cluster),
                Edit::Replace(index, cluster) => expected.clusters[index] = cluster,
                Edit::Remove(index) => drop(expected.clusters.remove(index)),
                Edit::Progress(after, _) | Edit::Import(after, _) | Edit::Answers(after) => expected = *after,
            }
            let edited = edit.apply(&text, &before).unwrap();
            assert_eq!(Estate::parse(&edited, &catalog), Ok(expected), "{edit:?} gave\n{edited}");
        }
    }
}

#[test]
fn an_addon_keeps_its_release_when_its_version_changes() {
    let file =
        |addons: &str| format!("format = 1\n[[cluster]]\nname = 'a'\ndistribution = 'k3s'\nversion = '1.30'\n{addons}");
    let text = file("[cluster.addons]\nKubecost = { version = '2.3.1', release = 'cost' } # ours\nkeda = '2.15'\n");
    let text =
        edited(&text, |_, catalog| Edit::Replace(0, cluster("a=k3s:1.30:addons=kubecost=2.4.0,istio=1.22", catalog)));
    assert_eq!(
        text,
        file("[cluster.addons]\nKubecost = { version = \"2.4.0\", release = 'cost' } # ours\nistio = \"1.22\"\n")
    );
}

#[test]
fn deleting_a_cluster_takes_its_nodes() {
    let table = |name: &str| {
        format!(
            "\n[[cluster]]\nname = '{name}'\ndistribution = 'k3s'\nversion = '1.30'\n\n[[cluster.node]]\nname = '{name}-1'\n"
        )
    };
    let (a, b) = (table("a"), table("b"));
    assert_eq!(
        edited(&format!("format = 1\n{a}\n# EDGE\n{b}"), |_, _| Edit::Remove(0)),
        format!("format = 1\n\n# EDGE\n{b}")
    );
}
