//! The images that kustomizations give to the pods of their resources.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use super::manifests::{File, Manifests, Unread};
use super::os::name_and_tag;
use super::tree::{self, Node};

#[derive(Default)]
pub struct Kustomizations(Vec<Kustomization>);

struct Kustomization {
    file: String,
    folder: PathBuf,
    /// Files, and the folders of other kustomizations.
    resources: Vec<PathBuf>,
    /// Whether a resource is a URL or a missing file.
    lacks_resource: bool,
    images: Vec<Override>,
}

/// An entry of `images`. Fields that the entry leaves out are empty.
struct Override {
    name: String,
    new_name: String,
    new_tag: String,
    has_digest: bool,
}

/// An image as it is deployed.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Image<'k> {
    pub reference: String,
    /// The last kustomization that changed the image.
    pub set_by: Option<&'k str>,
}

impl Kustomizations {
    pub fn among(manifests: &Manifests) -> Self {
        Self(manifests.kustomizations().filter_map(Kustomization::read).collect())
    }

    /// The kustomizations that list a resource outside the scan.
    pub fn incomplete(&self, manifests: &Manifests) -> Vec<Unread> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let paths = manifests.files.iter().filter_map(|it| it.path.as_ref()?.canonicalize().ok());
        let read: HashSet<PathBuf> = paths.chain(self.0.iter().map(|it| it.folder.clone())).collect();
        let incomplete =
            self.0.iter().filter(|it| it.lacks_resource || !it.resources.iter().all(|own| read.contains(own)));
        let cause = "it has a resource outside this scan: scan that too, or the output of `kubectl kustomize`";
        incomplete.map(|it| Unread::new(&it.file, None, cause.into())).collect()
    }

    /// What `image`, written in `file`, becomes in each kustomization that nothing else includes.
    pub fn images(&self, file: &File, image: &str) -> BTreeSet<Image<'_>> {
        let written = Image { reference: image.into(), set_by: None };
        let path = file.path.as_ref().filter(|_| !self.0.is_empty()).and_then(|path| path.canonicalize().ok());
        let Some(path) = path else { return [written].into() };
        let (mut open, mut seen, mut images) = (vec![(&*path, written.clone())], BTreeSet::new(), BTreeSet::new());
        while let Some((path, image)) = open.pop() {
            let mut users = self.0.iter().filter(|it| it.resources.iter().any(|own| own == path)).peekable();
            if users.peek().is_none() {
                images.insert(image.clone());
            }
            open.extend(users.map(|it| (&*it.folder, it.apply(&image))).filter(|next| seen.insert(next.clone())));
        }
        // Kustomizations that include each other build nothing.
        if images.is_empty() { [written].into() } else { images }
    }
}

impl Kustomization {
    fn read(file: &File) -> Option<Self> {
        let folder = file.path.as_ref()?.canonicalize().ok()?.parent()?.to_owned();
        let root = tree::parse(*tree::documents(&file.contents.text).first()?, &mut |_| false).ok()?.pop()?;
        let resources = ["resources", "bases"].into_iter().flat_map(|key| root.items_of(key));
        let resources: Vec<_> = resources.map(|it| folder.join(it.text()).canonicalize().ok()).collect();
        let entry = |it: &Node| Override {
            name: it.text_of("name").into(),
            new_name: it.text_of("newName").into(),
            new_tag: it.text_of("newTag").into(),
            has_digest: it.get("digest").is_some(),
        };
        Some(Self {
            file: file.name.clone(),
            lacks_resource: resources.contains(&None),
            resources: resources.into_iter().flatten().collect(),
            images: root.items_of("images").iter().map(entry).collect(),
            folder,
        })
    }

    fn apply<'k>(&'k self, image: &Image<'k>) -> Image<'k> {
        self.images.iter().fold(image.clone(), |image, entry| {
            let (name, tag) = name_and_tag(&image.reference);
            if name != name_and_tag(&entry.name).0 {
                return image;
            }
            let name = if entry.new_name.is_empty() { name } else { &entry.new_name };
            let tag = if entry.new_tag.is_empty() && !entry.has_digest { tag } else { &entry.new_tag };
            let reference = if tag.is_empty() { name.into() } else { format!("{name}:{tag}") };
            Image { reference, set_by: Some(&self.file) }
        })
    }
}
