//! Gets a source's documents, from an address or from files. Nothing else in the program opens a connection.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use flate2::read::GzDecoder;
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};
use walkdir::WalkDir;

use super::UpdateError;
use crate::io::{InputError, files};

/// Many times the size of Rancher's metadata, which is the largest.
const MAX_MIB: u64 = 64;

#[derive(Debug, Clone)]
pub enum Origin {
    Address(String),
    Path(PathBuf),
}

impl From<&str> for Origin {
    fn from(text: &str) -> Self {
        let is_address = ["http://", "https://"].iter().any(|scheme| text.to_lowercase().starts_with(scheme));
        if is_address { Self::Address(text.into()) } else { Self::Path(text.into()) }
    }
}

/// How a source lays its documents out.
pub struct Layout {
    /// The ends of their names in a folder, or in the folders inside it.
    pub files: &'static [&'static str],
    /// The document under an address that has only one.
    pub only: Option<&'static str>,
}

pub struct Document {
    /// Its path, or its address without credentials.
    pub name: String,
    /// The same in full, since a folder may tell what it is of.
    pub place: String,
    pub text: String,
    pub is_remote: bool,
}

impl Document {
    pub fn refuse(&self, error: InputError) -> UpdateError {
        let error = match self.text.trim_start().starts_with('<') {
            true => InputError::new("this is a web page, and not the data")
                .help("check the address, and whether a proxy wants a login"),
            false => error,
        };
        if self.is_remote { UpdateError::Network(error.origin(&self.name)) } else { error.origin(&self.name).into() }
    }
}

pub struct Fetcher<'f> {
    pub limit: Duration,
    pub progress: &'f dyn Fn(&str),
}

impl Fetcher<'_> {
    /// `wanted` are the documents to ask for, if `origin` is the address that they are under.
    pub fn read(
        &self,
        origin: &Origin,
        layout: &Layout,
        wanted: impl IntoIterator<Item = String>,
    ) -> Result<Vec<Document>, UpdateError> {
        match origin {
            Origin::Path(path) if path.is_dir() => {
                let mut paths = files_under(path).map_err(|error| files::unreadable(error).origin(path.display()))?;
                paths.retain(|path| layout.files.iter().any(|end| path.to_string_lossy().ends_with(end)));

                if paths.is_empty() {
                    return Err(InputError::new(format!(
                        "it has no file whose name ends in {}",
                        layout.files.join(" or ")
                    ))
                    .origin(path.display())
                    .into());
                }
                paths.iter().map(|path| Ok(self.file(path)?)).collect()
            }
            Origin::Path(path) => Ok(vec![self.file(path)?]),
            Origin::Address(url) => {
                let wanted: Vec<String> = wanted.into_iter().chain(layout.only.map(Into::into)).collect();
                let path = url.split('?').next().unwrap_or(url).trim_end_matches('/');
                let is_document = [".json", ".yaml", ".yml", ".gz"].iter().any(|end| path.ends_with(end))
                    || wanted.iter().any(|name| path.ends_with(&format!("/{name}")));
                let urls = if is_document {
                    vec![url.clone()]
                } else {
                    wanted.iter().map(|name| format!("{path}/{name}")).collect()
                };
                let missing =
                    |url: &str| InputError::new("the server answered with status 404").origin(without_credentials(url));
                let download = |url: &String| self.download(url)?.ok_or_else(|| missing(url));
                urls.iter().map(|url| download(url).map_err(UpdateError::Network)).collect()
            }
        }
    }

    /// The documents of these names that an address has under it. One that it answers with "not found" is left out.
    pub fn read_if_there(
        &self,
        origin: &Origin,
        names: impl Iterator<Item = String>,
    ) -> Result<Vec<Document>, UpdateError> {
        let Origin::Address(url) = origin else { return Ok(Vec::new()) };
        let path = url.split('?').next().unwrap_or(url).trim_end_matches('/');
        let answers = names.map(|name| self.download(&format!("{path}/{name}")));
        answers.filter_map(|answer| answer.map_err(UpdateError::Network).transpose()).collect()
    }

    fn file(&self, path: &Path) -> Result<Document, InputError> {
        let name = path.display().to_string();
        (self.progress)(&name);
        let text = File::open(path).map_err(files::unreadable).and_then(|file| decode(&name, file));
        Ok(Document {
            text: text.map_err(|error| error.origin(&name))?,
            place: path.canonicalize().map_or(name.clone(), |it| it.display().to_string()),
            name,
            is_remote: false,
        })
    }

    /// `None` if the server has no such document.
    fn download(&self, url: &str) -> Result<Option<Document>, InputError> {
        let name = without_credentials(url);
        (self.progress)(&name);
        let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, which public data does not need")]
        let tls = tls.unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
        let config = Agent::config_builder().tls_config(tls.build()).timeout_global(Some(self.limit));
        let agent = config
            .https_only(url.starts_with("https"))
            .user_agent(concat!("ranchpath/", env!("CARGO_PKG_VERSION")))
            .build()
            .new_agent();
        let explain = |error| match error {
            ureq::Error::StatusCode(status) => InputError::new(format!("the server answered with status {status}")),
            ureq::Error::Timeout(_) => {
                InputError::new(format!("no answer within {} s", self.limit.as_secs())).help("raise --timeout")
            }
            ureq::Error::BadUri(_) | ureq::Error::RequireHttpsOnly(_) => {
                InputError::new("this address, or one that it leads to, cannot be used")
            }
            other => InputError::new(format!("cannot be reached: {other}"))
                .help("set HTTPS_PROXY, or give a mirror or files"),
        };
        let text = match agent.get(url).call() {
            Err(ureq::Error::StatusCode(404)) => return Ok(None),
            answer => answer.map_err(explain).and_then(|answer| decode(&name, answer.into_body().into_reader())),
        };
        Ok(Some(Document {
            text: text.map_err(|error| error.origin(&name))?,
            place: name.clone(),
            name,
            is_remote: true,
        }))
    }
}

fn decode(name: &str, bytes: impl io::Read) -> Result<String, InputError> {
    if name.ends_with(".gz") {
        files::read_within(MAX_MIB, GzDecoder::new(bytes))
    } else {
        files::read_within(MAX_MIB, bytes)
    }
}

/// Those in a folder, and in the folders inside it.
fn files_under(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = WalkDir::new(folder).min_depth(1).max_depth(2).follow_links(true).sort_by_file_name();
    entries.into_iter().map(|entry| Ok(entry?.into_path())).collect()
}

fn without_credentials(url: &str) -> String {
    let (scheme, rest) = url.split('?').next().unwrap_or(url).split_once("://").unwrap_or_default();
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    format!("{scheme}://{}{path}", authority.rsplit('@').next().unwrap_or_default())
}
