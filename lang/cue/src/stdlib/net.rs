//! The package `net`. It only reads and writes text, and never touches a network.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use num_bigint::BigInt;

use super::{Call, Package, function, test, url};
use crate::eval::error::{Outcome, recover};
use crate::eval::value::Value;

pub(super) static PACKAGE: Package = Package {
    path: "net",
    constants: &[("IPv4len", "4"), ("IPv6len", "16")],
    functions: &[
        test("IP", "v", |c| holds(c, |_| true)),
        test("IPv4", "v", |c| holds(c, |ip| ip.is_ipv4())),
        test("IPv6", "v", |c| holds(c, |ip| ip.is_ipv6())),
        test("IPCIDR", "v", |c| {
            if c.value(0).as_bytes().is_some() { prefix(c, 0).map(|_| true.into()) } else { Ok(true.into()) }
        }),
        test("LoopbackIP", "v", |c| holds(c, |ip| ip.to_canonical().is_loopback())),
        test("MulticastIP", "v", |c| holds(c, |ip| ip.to_canonical().is_multicast())),
        test("InterfaceLocalMulticastIP", "v", |c| holds(c, |ip| is_in(ip, None, 0xff01, 0xff0f))),
        test("LinkLocalMulticastIP", "v", |c| holds(c, |ip| is_in(ip, Some(&[224, 0, 0]), 0xff02, 0xff0f))),
        test("LinkLocalUnicastIP", "v", |c| holds(c, is_link_local)),
        test("GlobalUnicastIP", "v", |c| holds(c, is_global_unicast)),
        test("UnspecifiedIP", "v", |c| {
            Ok(recover(address(c, 0))?
                .is_some_and(|address| address.ip.is_unspecified() && address.zone.is_empty())
                .into())
        }),
        function("ParseIP", "s", |c| octets(c, address(c, 0)?.ip)),
        function("ToIP4", "v", |c| {
            octets(
                c,
                Some(address(c, 0)?.ip).filter(IpAddr::is_ipv4).ok_or_else(|| c.unfit(c.value(0), "IPv4"))?,
            )
        }),
        function("ToIP16", "v", |c| match address(c, 0)?.ip {
            IpAddr::V4(ip) => octets(c, ip.to_ipv6_mapped().into()),
            ip => octets(c, ip),
        }),
        function("IPString", "v", |c| c.string(&address(c, 0)?.to_string())),
        function("AddIP", "vi", |c| match recover(prefix(c, 0))? {
            Some((ip, length)) => c.string(&format!("{}/{length}", add(c, ip, c.big(1)?)?)),
            None => c.string(&add(c, address(c, 0)?.ip, c.big(1)?)?.to_string()),
        }),
        function("AddIPCIDR", "vi", |c| {
            let (ip, length) = prefix(c, 0)?;
            c.string(&format!("{}/{length}", add(c, ip, c.big(1)? << (width(ip) - length))?))
        }),
        function("ParseCIDR", "s", parse_cidr),
        test("InCIDR", "vv", |c| {
            let (Address { ip, zone }, (network, length)) = (address(c, 0)?, prefix(c, 1)?);
            let same_network = (bits(ip) ^ bits(network)) & !host_mask(network, length) == 0;
            Ok((zone.is_empty() && width(ip) == width(network) && same_network).into())
        }),
        function("CompareIP", "vv", |c| Ok(Value::Int(address(c, 0)?.cmp(&address(c, 1)?) as i64))),
        test("FQDN", "s", is_fqdn),
        function("SplitHostPort", "s", |c| {
            c.strings(split_host_port(c.str(0)).ok_or_else(|| c.unfit(c.value(0), "of the form host:port"))?)
        }),
        function("JoinHostPort", "vv", join_host_port),
        function("PathEscape", "s", |c| url::escape(c, false)),
        function("PathUnescape", "s", |c| url::unescape(c, false)),
        function("QueryEscape", "s", |c| url::escape(c, true)),
        function("QueryUnescape", "s", |c| url::unescape(c, true)),
        test("URL", "s", |c| url::check(c, false)),
        test("AbsURL", "s", |c| url::check(c, true)),
    ],
};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Address<'t> {
    pub ip: IpAddr,
    zone: &'t str,
}

impl<'t> Address<'t> {
    pub(super) fn parse(text: &'t str) -> Option<Self> {
        match text.split_once('%') {
            Some((ip, zone)) => {
                Some(Self { ip: IpAddr::V6(ip.parse().ok()?), zone }).filter(|_| !zone.is_empty())
            }
            None => Some(Self { ip: text.parse().ok()?, zone: "" }),
        }
    }
}

impl fmt::Display for Address<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.ip, if self.zone.is_empty() { "" } else { "%" }, self.zone)
    }
}

/// Reads an address, which is text or a list of 4 or 16 bytes.
fn address<'a>(c: &Call<'_, 'a>, index: usize) -> Outcome<'a, Address<'a>> {
    let found = if c.value(index).as_bytes().is_some() {
        Address::parse(c.utf8(index)?)
    } else {
        let byte =
            |item| Ok(if let Value::Int(byte) = c.force(item)? { u8::try_from(byte).ok() } else { None });
        let bytes = c
            .elements(index)?
            .into_iter()
            .map(byte)
            .collect::<Outcome<'a, Option<Vec<u8>>>>()?
            .unwrap_or_default();
        let four = <[u8; 4]>::try_from(bytes.as_slice()).map(IpAddr::from);
        four.or(<[u8; 16]>::try_from(bytes.as_slice()).map(IpAddr::from))
            .ok()
            .map(|ip| Address { ip, zone: "" })
    };
    found.ok_or_else(|| c.unfit(c.value(index), "an IP address"))
}

fn prefix<'a>(c: &Call<'_, 'a>, index: usize) -> Outcome<'a, (IpAddr, u32)> {
    let parsed = c.utf8(index)?.rsplit_once('/').and_then(|(ip, digits)| {
        let (ip, length): (IpAddr, u32) = (ip.parse().ok()?, digits.parse().ok()?);
        (length <= width(ip) && length.to_string() == digits).then_some((ip, length))
    });
    parsed.ok_or_else(|| c.unfit(c.value(index), "a network, such as 10.0.0.0/8"))
}

fn holds<'a>(c: &Call<'_, 'a>, property: fn(IpAddr) -> bool) -> Outcome<'a> {
    Ok(recover(address(c, 0))?.is_some_and(|address| property(address.ip)).into())
}

/// Whether an IPv4 address starts with these bytes, or an IPv6 one with these bits.
fn is_in(ip: IpAddr, bytes: Option<&[u8]>, start: u16, mask: u16) -> bool {
    match ip.to_canonical() {
        IpAddr::V4(ip) => bytes.is_some_and(|bytes| ip.octets().starts_with(bytes)),
        IpAddr::V6(ip) => (ip.to_bits() >> 112) as u16 & mask == start,
    }
}

fn is_link_local(ip: IpAddr) -> bool {
    is_in(ip, Some(&[169, 254]), 0xfe80, 0xffc0)
}

fn is_global_unicast(ip: IpAddr) -> bool {
    let ip = ip.to_canonical();
    !(ip.is_unspecified()
        || ip == Ipv4Addr::BROADCAST
        || ip.is_loopback()
        || ip.is_multicast()
        || is_link_local(ip))
}

fn width(ip: IpAddr) -> u32 {
    if ip.is_ipv4() { Ipv4Addr::BITS } else { Ipv6Addr::BITS }
}

fn bits(ip: IpAddr) -> u128 {
    match ip {
        IpAddr::V4(ip) => ip.to_bits().into(),
        IpAddr::V6(ip) => ip.to_bits(),
    }
}

/// An address of the same family as `ip`, made of the low bits.
fn with_bits(ip: IpAddr, bits: u128) -> IpAddr {
    if ip.is_ipv4() { Ipv4Addr::from_bits(bits as u32).into() } else { Ipv6Addr::from_bits(bits).into() }
}

fn host_mask(ip: IpAddr, length: u32) -> u128 {
    u128::MAX.checked_shr(128 - width(ip) + length).unwrap_or(0)
}

fn octets<'a>(c: &Call<'_, 'a>, ip: IpAddr) -> Outcome<'a> {
    let bytes = bits(ip).to_be_bytes().into_iter().skip((128 - width(ip) as usize) / 8);
    c.list(bytes.map(|byte| Ok(Value::Int(byte.into()))))
}

fn add<'a>(c: &Call<'_, 'a>, ip: IpAddr, offset: BigInt) -> Outcome<'a, IpAddr> {
    let sum = u128::try_from(offset + bits(ip)).ok().filter(|sum| *sum <= host_mask(ip, 0));
    sum.map(|sum| with_bits(ip, sum)).ok_or_else(|| c.error("the result is outside the range of addresses"))
}

fn parse_cidr<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    let (ip, length) = prefix(c, 0)?;
    let (host, text) = (host_mask(ip, length), |bits| c.string(&with_bits(ip, bits).to_string()));
    let mut members = vec![
        ("prefix_mask", text(!host)?),
        ("prefix_len", Value::Int(length.into())),
        ("prefix_addr", text(bits(ip) & !host)?),
    ];
    if ip.is_ipv4() {
        members.push(("broadcast_addr", text(bits(ip) | host)?));
    }
    c.record(&members)
}

/// Whether the argument is a fully qualified domain name. CUE checks only lengths and hyphens, so `*` and `_` pass.
fn is_fqdn<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    let name = c.str(0).strip_suffix("..").or(c.str(0).strip_suffix('.')).unwrap_or(c.str(0));
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.is_ascii()
            && !label.starts_with('-')
            && !label.ends_with('-')
            && (label.get(2..4) != Some("--") || label.starts_with("xn--"))
    };
    let is_valid = name.len() <= 253 && name.split('.').all(is_label);
    if is_valid && name.split('.').any(|label| label.starts_with("xn--")) {
        return Err(c.beyond("net.FQDN: Stile does not check internationalised (xn--) names"));
    }
    Ok(is_valid.into())
}

fn split_host_port(text: &str) -> Option<[&str; 2]> {
    let (host, port) = text.rsplit_once(':')?;
    let host = match host.strip_prefix('[') {
        Some(bracketed) => bracketed.strip_suffix(']')?,
        None => Some(host).filter(|host| !host.contains(':'))?,
    };
    Some([host, port]).filter(|parts| !parts.iter().any(|part| part.contains(['[', ']'])))
}

fn join_host_port<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    let is_text = |index| c.value(index).as_bytes().is_some();
    let host = if is_text(0) { c.utf8(0)?.to_owned() } else { address(c, 0)?.to_string() };
    let port = match c.value(1) {
        Value::Int(port) => port.to_string(),
        _ if is_text(1) => c.utf8(1)?.to_owned(),
        other => return Err(c.unfit(other, "a port")),
    };
    c.string(&if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") })
}
