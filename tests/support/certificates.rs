//! Throwaway certificates.

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tempfile::TempDir;

/// An authority, with a certificate for `127.0.0.1` that serves for a server and for a client.
pub struct Authority(TempDir);

impl Authority {
    pub fn new() -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, "test authority");
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        let (key, params) =
            (KeyPair::generate().unwrap(), CertificateParams::new(["127.0.0.1".into()]));
        let certificate = params.unwrap().signed_by(&key, &issuer).unwrap();

        let new = Self(TempDir::new().unwrap());
        for (name, pem) in
            [("ca", issuer.pem()), ("cert", certificate.pem()), ("key", key.serialize_pem())]
        {
            std::fs::write(new.path(name), pem).unwrap();
        }
        new
    }

    /// `name` is `ca`, `cert` or `key`.
    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    /// The flags that present the certificate, for either program.
    pub fn identity(&self) -> String {
        format!("--tls-cert {} --tls-key {}", self.path("cert"), self.path("key"))
    }
}
