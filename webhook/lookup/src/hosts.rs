//! Which hosts and addresses a policy may call. Everything here is a pure function.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::str::FromStr;

use url::{Host, Url};

/// Metadata services that are not on a link-local address: Alibaba Cloud's, and AWS's over IPv6.
const METADATA_ADDRESSES: [IpAddr; 2] = [
    IpAddr::V4(Ipv4Addr::new(100, 100, 100, 200)),
    IpAddr::V6(Ipv6Addr::new(0xfd00, 0xec2, 0, 0, 0, 0, 0, 0x254)),
];

/// A host that policies may call, written `HOST` for any of its ports, or `HOST:PORT`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AllowedHost {
    host: Host,
    port: Option<u16>,
}

impl FromStr for AllowedHost {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str =
            "must be HOST or HOST:PORT, with no scheme, path or wildcard, and an IPv6 address in brackets";
        let (host, port) = match text.rsplit_once(':') {
            Some((host, port)) if !text.ends_with(']') => (host, Some(port.parse().map_err(|_| FORM)?)),
            _ => (text, None),
        };
        let host = Host::parse(host).ok().filter(|_| !host.contains('*')).ok_or(FORM)?;
        Ok(Self { host, port })
    }
}

impl AllowedHost {
    /// The host and port of a URL.
    pub(crate) fn of(url: &Url) -> Option<Self> {
        Some(Self { host: url.host()?.to_owned(), port: url.port_or_known_default() })
    }

    pub(crate) fn admits(&self, target: &Self) -> bool {
        self.host == target.host && (self.port.is_none() || self.port == target.port)
    }
}

impl fmt::Display for AllowedHost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.host)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

pub(crate) fn http_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// All that a message may say of a URL, since the rest may hold a credential.
pub(crate) fn host_of(url: &Url) -> String {
    AllowedHost::of(url).map(|host| host.to_string()).unwrap_or_default()
}

/// Whether a listed name may lead to this address. Whoever controls the name's DNS must not be able to
/// point it at Stile's own ports or at a metadata service. Such an address has to be listed as itself.
pub(crate) fn name_may_resolve_to(name: &str, address: IpAddr) -> bool {
    let address = address.to_canonical();
    let is_special = match address {
        IpAddr::V4(address) => {
            address.is_link_local() || address.is_broadcast() || matches!(address.octets(), [0, ..])
        }
        IpAddr::V6(address) => address.is_unicast_link_local() || address.is_unspecified(),
    };
    !(is_special || address.is_multicast() || METADATA_ADDRESSES.contains(&address))
        && (!address.is_loopback() || name == "localhost")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admits(listed: &str, url: &str) -> bool {
        listed.parse::<AllowedHost>().unwrap().admits(&AllowedHost::of(&url.parse().unwrap()).unwrap())
    }

    #[test]
    fn a_host_is_matched_whole_and_a_port_if_one_is_listed() {
        for (listed, url, want) in [
            ("api.example", "https://API.example:8443/x", true),
            ("api.example:443", "https://api.example/", true),
            ("api.example:443", "http://api.example/", false),
            ("api.example", "https://api.example.evil.example/", false),
            ("api.example", "https://sub.api.example/", false),
            ("api.example", "https://api.example@evil.example/", false),
            ("api.example", "https://evil.example\\@api.example/", false),
            ("192.0.2.1", "http://0xc0.0.2.1/", true),
            ("[2001:db8::1]:80", "http://[2001:db8:0::1]/", true),
            ("[2001:db8::1]", "http://[2001:db8::2]/", false),
        ] {
            assert_eq!(admits(listed, url), want, "{listed} and {url}");
        }
        for malformed in
            ["", "https://api.example", "api.example/x", "*.example", "api.example:http", "2001:db8::1"]
        {
            assert!(malformed.parse::<AllowedHost>().is_err(), "{malformed}");
        }
    }

    #[test]
    fn a_name_cannot_lead_to_this_machine_or_to_a_metadata_service() {
        let may = |name, address: &str| name_may_resolve_to(name, address.parse().unwrap());
        for address in ["10.96.0.7", "192.0.2.1", "fd12::1"] {
            assert!(may("api.example", address), "{address}");
        }
        for address in [
            "127.0.0.1",
            "::1",
            "0.0.0.0",
            "::",
            "169.254.169.254",
            "::ffff:169.254.169.254",
            "fe80::1",
            "fd00:ec2::254",
        ] {
            assert!(!may("api.example", address), "{address}");
        }
        assert!(may("localhost", "127.0.0.1") && !may("localhost", "169.254.169.254"));
    }
}
