//! Which inputs are of one cluster.

use super::{RANCHERS_OWN, fields, import, import_of, nodes, sample};

fn all(arguments: &str, keys: &str) -> Vec<String> {
    import(arguments).clusters().iter().map(|it| fields(it, keys)).collect()
}

#[test]
fn outputs_that_agree_are_joined_and_that_is_said() {
    let joined = import("nodes-rke2-windows.txt kubectl-version-new.txt helm-list.txt nodes-rke2-windows-wide.txt");
    assert_eq!(
        fields(joined.doubts("name", "NAME=FILE").only(), "name version windows cni"),
        "local v1.27.12+rke2r1 [2019,2022] canal"
    );
    assert_eq!(all("nodes-eks.txt kubectl-version-eks.json --name shop", "name version"), ["shop v1.27.9-eks-5e0fdde"]);
}

#[test]
fn outputs_that_contradict_each_other_stay_apart() {
    assert_eq!(all("nodes-rke1-windows-wide.txt helm-list.txt", "name distribution"), ["cluster-1 rke1", "local rke2"]);
    assert_eq!(all("nodes-rke1-windows.txt kubectl-version-old.txt", "version"), ["1.20.15", "1.22.17"]);
    assert_eq!(all("nodes-rke2-windows.txt nodes-harvester.txt nodes-eks.txt", "name").len(), 3);
}

#[test]
fn a_name_before_a_file_settles_it() {
    let files = "a=nodes-eks.txt b=nodes-rke2-windows.txt helm-list.txt A=kubectl-version-eks.json";
    assert_eq!(
        all(&format!("{files} --windows b=2022 --windows none"), "name version windows"),
        ["a v1.27.9-eks-5e0fdde []", "b v1.27.12+rke2r1 [2022]", "local unknown []"]
    );
    import(&format!("{files} --windows c=2022")).ends(2, "unknown cluster `c`");
    import("nodes-eks.txt --distribution eke")
        .ends(2, "--distribution: unknown distribution `eke`; did you mean `eks`?");
}

#[test]
fn ranchers_lists_join_in_any_order_and_take_in_what_matches() {
    let mut reversed =
        all(&RANCHERS_OWN.rsplit(' ').collect::<Vec<_>>().join(" "), "name distribution version windows cni");
    let mut forward = all(RANCHERS_OWN, "name distribution version windows cni");
    [&mut reversed, &mut forward].into_iter().for_each(|rows| rows.sort());
    assert_eq!(reversed, forward);

    let more = import(&format!("helm-list.txt {RANCHERS_OWN} analytics=nodes-eks.txt"));
    assert_eq!(more.clusters().len(), 10);
    assert_eq!(more.doubts("version", "Its own setting says 2.7.9").estate["rancher"]["version"], "2.7.9");
    assert!(
        more.cluster("local")["addons"]["longhorn"].is_object() && nodes(more.cluster("analytics"), "name").len() == 2
    );
}

#[test]
fn two_clusters_of_one_name_are_both_kept_and_two_ranchers_are_refused() {
    let twins = import_of(sample("clusters-management.yaml").replace("portal", "Reports"), "-");
    assert_eq!(["Reports", "reports-2"].map(|name| fields(twins.cluster(name), "id")), ["c-a8r3t", "c-g5h7c"]);
    import_of("NAME VALUE\nserver-version v2.9.3", "- setting-server-version.txt").ends(2, "at 2.9.3 and 2.7.9");
}

#[test]
fn a_session_is_cut_at_its_prompts_and_named_by_its_contexts() {
    let session = format!(
        "[me@box ~]$ kubectl --token={} --context eks get nodes\n{}me@box:~$ kubectl version --context=eks -o json\n{}\
         C:\\ops>kubectl config use-context x\nSwitched to context \"x\".\n❯ k get no -o wide\n{}$ ",
        super::SECRET,
        sample("nodes-eks.txt"),
        sample("kubectl-version-eks.json"),
        sample("nodes-harvester-wide.txt"),
    );
    let read = import_of(session, "");
    let rows: Vec<String> = read.ends(0, "").clusters().iter().map(|it| fields(it, "name context version")).collect();
    assert_eq!(rows, ["eks eks v1.27.9-eks-5e0fdde", "x x 1.9.0"]);
}

#[test]
fn two_kubeconfigs_or_two_servers_are_two_clusters() {
    let table = sample("nodes-harvester.txt");
    let twins = import_of(
        format!("$ kubectl --kubeconfig prod.yaml get no\n{table}$ KUBECONFIG=a/dev.yaml kubectl get no\n{table}"),
        "-",
    );
    assert_eq!(twins.clusters().iter().map(|it| fields(it, "name")).collect::<Vec<_>>(), ["prod", "dev"]);
    assert_eq!(import_of("Server Version: v1.28.1\nServer Version: v1.24.1", "-").clusters().len(), 2);
    assert_eq!(import("clusters-management.yaml --version 1.27").cluster("hci")["version"], "unknown");
}
