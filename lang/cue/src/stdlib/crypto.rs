//! The packages of digests.

use sha2::Digest;

use super::{Call, Package, function};
use crate::eval::error::Outcome;
use crate::eval::value::Value;

pub(super) static MD5: Package = Package {
    path: "crypto/md5",
    constants: &[("Size", "16"), ("BlockSize", "64")],
    functions: &[function("Sum", "y", digest::<md5::Md5>)],
};

pub(super) static SHA1: Package = Package {
    path: "crypto/sha1",
    constants: &[("Size", "20"), ("BlockSize", "64")],
    functions: &[function("Sum", "y", digest::<sha1::Sha1>)],
};

pub(super) static SHA256: Package = Package {
    path: "crypto/sha256",
    constants: &[("Size", "32"), ("Size224", "28"), ("BlockSize", "64")],
    functions: &[
        function("Sum224", "y", digest::<sha2::Sha224>),
        function("Sum256", "y", digest::<sha2::Sha256>),
    ],
};

pub(super) static SHA512: Package = Package {
    path: "crypto/sha512",
    constants: &[
        ("Size", "64"),
        ("Size224", "28"),
        ("Size256", "32"),
        ("Size384", "48"),
        ("BlockSize", "128"),
    ],
    functions: &[
        function("Sum384", "y", digest::<sha2::Sha384>),
        function("Sum512", "y", digest::<sha2::Sha512>),
        function("Sum512_224", "y", digest::<sha2::Sha512_224>),
        function("Sum512_256", "y", digest::<sha2::Sha512_256>),
    ],
};

fn digest<'a, D: Digest>(c: &Call<'_, 'a>) -> Outcome<'a> {
    c.expanding(c.bytes(0).len() + 64, 0)?;
    c.slice(&D::digest(c.bytes(0))).map(Value::Bytes)
}
