//! Digests, AES and derived passwords.

use aes::Aes256;
use cbc::cipher::block_padding::{NoPadding, Pkcs7};
use cbc::cipher::{BlockModeDecrypt, BlockModeEncrypt, KeyInit, KeyIvInit};
use data_encoding::{BASE64, HEXLOWER};
use hmac::{Hmac, Mac};
use sha1::Sha1;
use sha2::{Digest, Sha256};

use super::Param::{Counter, Text};
use super::call::{Call, Function, fault, fixed};
use super::encoding::decode_base64;
use super::random;
use crate::Outcome;
use crate::value::Value;

pub(super) const FUNCTIONS: &[Function] = &[
    fixed("sha1sum", &[Text], |c| c.text(HEXLOWER.encode(&Sha1::digest(c.bytes_at(0))))),
    fixed("sha256sum", &[Text], |c| c.text(HEXLOWER.encode(&Sha256::digest(c.bytes_at(0))))),
    fixed("adler32sum", &[Text], |c| c.text(adler2::adler32_slice(c.bytes_at(0)).to_string())),
    fixed("encryptAES", &[Text, Text], encrypt),
    fixed("decryptAES", &[Text, Text], decrypt),
    fixed("derivePassword", &[Counter, Text, Text, Text, Text], derive_password),
];

const BLOCK: usize = 16;

/// The start of `bytes`, filled up with zeros.
fn fitted<const N: usize>(bytes: &[u8]) -> [u8; N] {
    std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
}

/// Encrypts with AES-256 in CBC mode, keyed with the password itself. The result is the IV and then the blocks.
fn encrypt<'a>(c: &Call<'a, '_>) -> Outcome<Value<'a>> {
    if c.bytes_at(1).is_empty() {
        return Ok(c.any(1));
    }
    let iv: [u8; BLOCK] = fitted(&random::bytes(c, BLOCK)?);
    let cipher = cbc::Encryptor::<Aes256>::new(&fitted(c.bytes_at(0)).into(), &iv.into());
    c.text(BASE64.encode(&[&iv[..], &cipher.encrypt_padded_vec::<Pkcs7>(c.bytes_at(1))].concat()))
}

fn decrypt<'a>(c: &Call<'a, '_>) -> Outcome<Value<'a>> {
    if c.bytes_at(1).is_empty() {
        return Ok(c.any(1));
    }
    let Ok(data) = decode_base64(c.bytes_at(1)) else { return fault("the text is not base64") };
    let plain = data.split_first_chunk::<BLOCK>().and_then(|(iv, blocks)| {
        let cipher = cbc::Decryptor::<Aes256>::new(&fitted(c.bytes_at(0)).into(), iv.into());
        let mut plain = cipher.decrypt_padded_vec::<NoPadding>(blocks).ok()?;
        // Sprig trusts the last byte of the padding, and checks no other.
        plain.truncate(plain.len().checked_sub(usize::from(*plain.last()?))?);
        Some(plain)
    });
    plain.map_or_else(
        || fault("the password is wrong, or the text is not from `encryptAES`"),
        |plain| c.text(plain),
    )
}

/// The constants from here on are those of the Master Password algorithm.
const SCOPE: &[u8] = b"com.lyndir.masterpassword";
const SCRYPT_BYTES: usize = 32 << 20;
const SCRYPT_STEPS: usize = 1_000_000;

fn shapes(kind: &[u8]) -> Option<&'static str> {
    Some(match kind {
        b"maximum" => "anoxxxxxxxxxxxxxxxxx axxxxxxxxxxxxxxxxxno",
        b"long" => {
            "CvcvnoCvcvCvcv CvcvCvcvnoCvcv CvcvCvcvCvcvno CvccnoCvcvCvcv CvccCvcvnoCvcv CvccCvcvCvcvno \
             CvcvnoCvccCvcv CvcvCvccnoCvcv CvcvCvccCvcvno CvcvnoCvcvCvcc CvcvCvcvnoCvcc CvcvCvcvCvccno \
             CvccnoCvccCvcv CvccCvccnoCvcv CvccCvccCvcvno CvcvnoCvccCvcc CvcvCvccnoCvcc CvcvCvccCvccno \
             CvccnoCvcvCvcc CvccCvcvnoCvcc CvccCvcvCvccno"
        }
        b"medium" => "CvcnoCvc CvcCvcno",
        b"short" => "Cvcn",
        b"basic" => "aaanaaan aannaaan aaannaaa",
        b"pin" => "nnnn",
        _ => return None,
    })
}

fn alphabet(class: u8) -> &'static [u8] {
    match class {
        b'C' => b"BCDFGHJKLMNPQRSTVWXYZ",
        b'c' => b"bcdfghjklmnpqrstvwxyz",
        b'v' => b"aeiou",
        b'n' => b"0123456789",
        b'o' => b"@&%?,=[]_:-+*$#!'^~;()/.",
        b'a' => b"AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz",
        _ => b"AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz0123456789!@#$%^&*()",
    }
}

fn derive_password<'a>(c: &Call<'a, '_>) -> Outcome<Value<'a>> {
    let Some(shapes) = shapes(c.bytes_at(1)) else {
        return c.text([b"cannot find password template ", c.bytes_at(1)].concat());
    };
    c.budget.steps(SCRYPT_STEPS)?;
    c.budget.allocate(SCRYPT_BYTES)?;
    let scoped = |name: &[u8]| [SCOPE, &(name.len() as u32).to_be_bytes(), name].concat();
    let derive = || {
        let mut key = [0; 64];
        scrypt::scrypt(c.bytes_at(2), &scoped(c.bytes_at(3)), &scrypt::Params::new(15, 8, 2).ok()?, &mut key)
            .ok()?;
        let mac = Hmac::<Sha256>::new_from_slice(&key).ok()?.chain_update(scoped(c.bytes_at(4)));
        let seed = mac.chain_update((c.int_at(0) as u32).to_be_bytes()).finalize().into_bytes();
        let mut choices = seed.into_iter().map(usize::from);
        let shape = shapes.split(' ').cycle().nth(choices.next()?)?;
        shape
            .bytes()
            .map(|class| alphabet(class).iter().copied().cycle().nth(choices.next()?))
            .collect::<Option<Vec<_>>>()
    };
    derive().map_or_else(|| fault("no key could be derived"), |password| c.text(password))
}
