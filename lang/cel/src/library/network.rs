//! Kubernetes' `ip` and `cidr`.

use std::any::Any;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use stile_lang::Budget;

use super::arguments::{opaque, parsed_string};
use crate::function::Context;
use crate::{Error, Function, Opaque, Result, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::global("ip", (1, 1), |a, c| Value::opaque(read_address(a, c.budget)?, 0, c.budget)),
    Function::global("isIP", (1, 1), |a, c| Ok(address(parsed_string(a, c.budget)?).is_some().into())),
    Function::global("ip.isCanonical", (1, 1), |a, c| {
        Ok((read_address(a, c.budget)?.to_string() == parsed_string(a, c.budget)?).into())
    }),
    Function::method("family", (0, 0), |a, _| {
        Ok(Value::Int(if opaque::<IpAddr>(a, 0)?.is_ipv4() { 4 } else { 6 }))
    }),
    Function::method("isUnspecified", (0, 0), |a, _| test(a, IpAddr::is_unspecified)),
    Function::method("isLoopback", (0, 0), |a, _| test(a, IpAddr::is_loopback)),
    Function::method("isLinkLocalMulticast", (0, 0), |a, _| test(a, is_link_local_multicast)),
    Function::method("isLinkLocalUnicast", (0, 0), |a, _| test(a, is_link_local_unicast)),
    Function::method("isGlobalUnicast", (0, 0), |a, _| test(a, is_global_unicast)),
    Function::global("cidr", (1, 1), |a, c| Value::opaque(Cidr::read(a, c.budget)?, 0, c.budget)),
    Function::global("isCIDR", (1, 1), |a, c| Ok(Cidr::parse(parsed_string(a, c.budget)?).is_some().into())),
    Function::method("containsIP", (1, 1), |a, c| {
        Ok(opaque::<Cidr>(a, 0)?.contains(second(a, read_address, c.budget)?).into())
    }),
    Function::method("containsCIDR", (1, 1), |a, c| {
        let (outer, inner) = (opaque::<Cidr>(a, 0)?, second(a, Cidr::read, c.budget)?);
        Ok((outer.length <= inner.length && outer.contains(inner.address)).into())
    }),
    Function::method("ip", (0, 0), |a, c| Value::opaque(opaque::<Cidr>(a, 0)?.address, 0, c.budget)),
    Function::method("masked", (0, 0), |a, c| Value::opaque(opaque::<Cidr>(a, 0)?.masked(), 0, c.budget)),
    Function::method("prefixLength", (0, 0), |a, _| Ok(Value::Int(opaque::<Cidr>(a, 0)?.length.into()))),
    Function::global("string", (1, 1), string),
];

/// An address, which may have bits set after the prefix, and the length of that prefix.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Cidr {
    address: IpAddr,
    length: u32,
}

impl Opaque for IpAddr {
    fn type_name(&self) -> &'static str {
        "net.IP"
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn text(&self) -> Option<String> {
        Some(self.to_string())
    }
}

impl Opaque for Cidr {
    fn type_name(&self) -> &'static str {
        "net.CIDR"
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn text(&self) -> Option<String> {
        Some(format!("{}/{}", self.address, self.length))
    }
}

impl Cidr {
    fn parse(text: &str) -> Option<Self> {
        let (written, digits) = text.split_once('/')?;
        let (address, length) = (address(written)?, digits.parse::<u32>().ok()?);
        let fits = length <= if address.is_ipv4() { Ipv4Addr::BITS } else { Ipv6Addr::BITS };
        (fits && length.to_string() == digits).then_some(Self { address, length })
    }

    fn read(arguments: &[Value<'_>], budget: &Budget) -> Result<Self> {
        Self::parse(parsed_string(arguments, budget)?)
            .ok_or_else(|| Error::failed("the string is not a CIDR, such as 10.0.0.0/8"))
    }

    fn masked(self) -> Self {
        let mask = !u128::MAX.unbounded_shr(self.length);
        let address = match self.address {
            IpAddr::V4(address) => Ipv4Addr::from_bits(address.to_bits() & (mask >> 96) as u32).into(),
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() & mask).into(),
        };
        Self { address, ..self }
    }

    fn contains(self, address: IpAddr) -> bool {
        self.masked() == Self { address, ..self }.masked()
    }
}

/// An IPv4 address that is written as IPv6 is refused, since it would pass a check on either family.
fn address(text: &str) -> Option<IpAddr> {
    text.parse().ok().filter(|address: &IpAddr| address.to_canonical() == *address)
}

fn read_address(arguments: &[Value<'_>], budget: &Budget) -> Result<IpAddr> {
    address(parsed_string(arguments, budget)?)
        .ok_or_else(|| Error::failed("the string is not an IP address, or it has a zone or is IPv4-mapped"))
}

/// The argument of a method, which may also be given as a string.
fn second<T: Opaque + Copy>(
    arguments: &[Value<'_>],
    read: fn(&[Value<'_>], &Budget) -> Result<T>,
    budget: &Budget,
) -> Result<T> {
    opaque(arguments, 1).copied().or_else(|_| read(arguments.get(1..).unwrap_or_default(), budget))
}

fn test<'a>(arguments: &[Value<'a>], holds: fn(&IpAddr) -> bool) -> Result<Value<'a>> {
    Ok(holds(opaque(arguments, 0)?).into())
}

fn is_link_local_multicast(address: &IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => matches!(address.octets(), [224, 0, 0, _]),
        IpAddr::V6(address) => matches!(address.octets(), [0xff, scope, ..] if scope & 0x0f == 2),
    }
}

fn is_link_local_unicast(address: &IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    }
}

/// As in Go, private addresses count.
fn is_global_unicast(address: &IpAddr) -> bool {
    let others = [IpAddr::is_unspecified, IpAddr::is_loopback, IpAddr::is_multicast, is_link_local_unicast];
    *address != Ipv4Addr::BROADCAST && !others.iter().any(|holds| holds(address))
}

fn string<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let text = opaque(arguments, 0).map(IpAddr::text).or_else(|_| opaque(arguments, 0).map(Cidr::text))?;
    Value::string(&text.unwrap_or_default(), context.budget)
}
