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
    Draft::from_spec(spec).unwrap().cluster(catalog).unwrap()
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
