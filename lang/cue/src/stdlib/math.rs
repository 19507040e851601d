//! The package `math`. As in CUE, some functions work on decimals and the rest on 64-bit floats.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use super::{Call, Package, function, test};
use crate::eval::error::Outcome;
use crate::eval::value::Value;
use crate::number::transcendental::{self, COST};
use crate::number::{Decimal, PRECISION, Rounding, TOO_LARGE};

pub(super) static PACKAGE: Package = Package {
    path: "math",
    constants: &[
        ("E", "2.71828182845904523536028747135266249775724709369995957496696763"),
        ("Pi", "3.14159265358979323846264338327950288419716939937510582097494459"),
        ("Phi", "1.61803398874989484820458683436563811772030917980576286213544861"),
        ("Sqrt2", "1.41421356237309504880168872420969807856967187537694807317667974"),
        ("SqrtE", "1.64872127070012814684865078781416357165377610071014801157507931"),
        ("SqrtPi", "1.77245385090551602729816748334114518279754945612238712821380779"),
        ("SqrtPhi", "1.27201964951406896425242246173749149171560804184009624861664038"),
        ("Ln2", "0.693147180559945309417232121458176568075500134360255254120680009"),
        ("Log2E", "1.442695040888963407359924681001892137426645954152985934135449408"),
        ("Ln10", "2.3025850929940456840179914546843642076011014886287729760333278"),
        ("Log10E", "0.43429448190325182765112891891660508229439700580366656611445378"),
        ("MaxExp", "2147483647"),
        ("MinExp", "-2147483648"),
        ("MaxPrec", "4294967295"),
        ("MaxBase", "62"),
        ("ToNearestEven", "0"),
        ("ToNearestAway", "1"),
        ("ToZero", "2"),
        ("AwayFromZero", "3"),
        ("ToNegativeInf", "4"),
        ("ToPositiveInf", "5"),
        ("Below", "-1"),
        ("Exact", "0"),
        ("Above", "1"),
    ],
    functions: &[
        function("Ceil", "n", |c| round(c, Rounding::Ceiling)),
        function("Floor", "n", |c| round(c, Rounding::Floor)),
        function("Round", "n", |c| round(c, Rounding::HalfAway)),
        function("RoundToEven", "n", |c| round(c, Rounding::HalfEven)),
        function("Trunc", "n", |c| round(c, Rounding::TowardZero)),
        function("Abs", "n", |c| c.computed(c.decimal(0)?.abs().rounded_to(PRECISION))),
        function("Copysign", "nn", |c| {
            let size = c.decimal(0)?.abs();
            c.computed(if c.decimal(1)?.has_minus() { size.negated() } else { size })
        }),
        function("Dim", "nn", |c| {
            let difference = c.decimal(0)?.plus(&c.decimal(1)?.negated());
            if difference.has_minus() { Ok(Value::Int(0)) } else { c.computed(difference) }
        }),
        function("Jacobi", "ii", jacobi),
        test("MultipleOf", "nn", |c| {
            let quotient = c.decimal(0)?.over(&*c.decimal(1)?).ok_or_else(|| c.error("division by zero"))?;
            Ok(quotient.is_whole().into())
        }),
        test("Signbit", "n", |c| Ok(c.decimal(0)?.has_minus().into())),
        function("Cbrt", "n", |c| precise(c, |x| Some(transcendental::cbrt(x)), NOT_POSITIVE)),
        function("Exp", "n", |c| precise(c, transcendental::exp, TOO_LARGE)),
        function("Exp2", "n", |c| precise(c, |x| transcendental::pow(&Decimal::int(2), x), TOO_LARGE)),
        function("Log", "n", |c| precise(c, transcendental::ln, NOT_POSITIVE)),
        function("Log10", "n", |c| precise(c, transcendental::log10, NOT_POSITIVE)),
        function("Log2", "n", |c| {
            precise(c, |x| transcendental::ln(x)?.over(&transcendental::ln(&Decimal::int(2))?), NOT_POSITIVE)
        }),
        function("Pow", "nn", |c| {
            let (base, exponent) = (c.decimal(0)?, c.decimal(1)?);
            let is_real = !base.is_zero() && (exponent.is_whole() || !base.is_negative());
            precise(
                c,
                |base| transcendental::pow(base, &exponent),
                if is_real { TOO_LARGE } else { "the power is undefined" },
            )
        }),
        function("Pow10", "i", |c| c.computed(Decimal::float(1, c.int(0)?.max(-i64::MAX)))),
        function("Acos", "n", |c| unary(c, |x| std::f64::consts::FRAC_PI_2 - libm::asin(x))),
        function("Acosh", "n", |c| unary(c, libm::acosh)),
        function("Asin", "n", |c| unary(c, libm::asin)),
        function("Asinh", "n", |c| unary(c, libm::asinh)),
        function("Atan", "n", |c| unary(c, libm::atan)),
        function("Atan2", "nn", |c| binary(c, libm::atan2)),
        function("Atanh", "n", |c| unary(c, libm::atanh)),
        function("Cos", "n", |c| unary(c, libm::cos)),
        function("Cosh", "n", |c| unary(c, libm::cosh)),
        function("Erf", "n", |c| unary(c, libm::erf)),
        function("Erfc", "n", |c| unary(c, libm::erfc)),
        function("Erfcinv", "n", |c| unary(c, |x| inverse_erf(1.0 - x))),
        function("Erfinv", "n", |c| unary(c, inverse_erf)),
        function("Expm1", "n", |c| unary(c, libm::expm1)),
        function("Gamma", "n", |c| unary(c, libm::tgamma)),
        function("Hypot", "nn", |c| binary(c, hypot)),
        function("Ilogb", "n", |c| Ok(Value::Int(libm::ilogb(c.float(0)?).into()))),
        function("J0", "n", |c| unary(c, libm::j0)),
        function("J1", "n", |c| unary(c, libm::j1)),
        function("Jn", "in", |c| bessel(c, libm::jn)),
        function("Ldexp", "ni", |c| {
            c.binary_float(libm::ldexp(c.float(0)?, c.int(1)?.clamp(-9999, 9999) as i32))
        }),
        function("Log1p", "n", |c| unary(c, libm::log1p)),
        function("Logb", "n", |c| unary(c, |x| if x == 0.0 { f64::NAN } else { libm::ilogb(x).into() })),
        function("Mod", "nn", |c| binary(c, libm::fmod)),
        function("Remainder", "nn", |c| binary(c, libm::remainder)),
        function("Sin", "n", |c| unary(c, libm::sin)),
        function("Sinh", "n", |c| unary(c, libm::sinh)),
        function("Sqrt", "n", |c| unary(c, f64::sqrt)),
        function("Tan", "n", |c| unary(c, libm::tan)),
        function("Tanh", "n", |c| unary(c, libm::tanh)),
        function("Y0", "n", |c| unary(c, libm::y0)),
        function("Y1", "n", |c| unary(c, libm::y1)),
        function("Yn", "in", |c| bessel(c, libm::yn)),
    ],
};

const NOT_POSITIVE: &str = "the argument must be positive";

fn round<'a>(c: &Call<'_, 'a>, rounding: Rounding) -> Outcome<'a> {
    c.number(Decimal::int(c.decimal(0)?.whole(rounding)))
}

fn precise<'a>(
    c: &Call<'_, 'a>,
    compute: impl Fn(&Decimal) -> Option<Decimal>,
    failure: &'static str,
) -> Outcome<'a> {
    c.budget.steps(COST)?;
    let x = c.decimal(0)?;
    let fault = || match failure {
        TOO_LARGE => c.beyond(failure),
        _ if x.is_zero() => c.not_finite(),
        _ => c.error(failure),
    };
    c.computed(compute(&x).ok_or_else(fault)?)
}

fn unary<'a>(c: &Call<'_, 'a>, compute: fn(f64) -> f64) -> Outcome<'a> {
    c.binary_float(compute(c.float(0)?))
}

fn binary<'a>(c: &Call<'_, 'a>, compute: fn(f64, f64) -> f64) -> Outcome<'a> {
    c.binary_float(compute(c.float(0)?, c.float(1)?))
}

/// The hypotenuse, scaled by the longer side, which rounds as CUE does.
fn hypot(one: f64, other: f64) -> f64 {
    let (long, short) = (one.abs().max(other.abs()), one.abs().min(other.abs()));
    if long == 0.0 { 0.0 } else { long * (1.0 + (short / long).powi(2)).sqrt() }
}

/// Computes a Bessel function, which takes time in proportion to its order.
fn bessel<'a>(c: &Call<'_, 'a>, compute: fn(i32, f64) -> f64) -> Outcome<'a> {
    let order = c.int(0)?;
    c.budget.steps(order.unsigned_abs() as usize)?;
    c.binary_float(compute(order.clamp(-(1 << 30), 1 << 30) as i32, c.float(1)?))
}

/// Inverts erf by Newton's method, which from zero climbs steadily to the root, since erf is concave there.
fn inverse_erf(target: f64) -> f64 {
    let size = target.abs();
    if size >= 1.0 {
        return f64::NAN;
    }
    let mut x = 0.0;
    for _ in 0..48 {
        let gap = if size < 0.5 { size - libm::erf(x) } else { libm::erfc(x) - (1.0 - size) };
        x += gap / (std::f64::consts::FRAC_2_SQRT_PI * libm::exp(-x * x));
    }
    x.copysign(target)
}

fn jacobi<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    let (top, bottom) = (c.big(0)?, c.big(1)?);
    if bottom.is_even() {
        return Err(c.unfit(c.value(1), "odd"));
    }
    let mut negative = top.is_negative() && bottom.is_negative();
    let (mut top, mut bottom): (BigInt, BigInt) = (top.mod_floor(&bottom.abs()), bottom.abs());
    while !top.is_zero() {
        c.budget.steps(1 + bottom.bits() as usize / 256)?;
        let twos = top.trailing_zeros().unwrap_or(0);
        top >>= twos;
        // (2/n) is -1 when n is 3 or 5 modulo 8, and swapping negates when both are 3 modulo 4.
        negative ^= twos % 2 == 1 && bottom.bit(1) != bottom.bit(2);
        negative ^= top.bit(1) && bottom.bit(1);
        (top, bottom) = (bottom % &top, top);
    }
    Ok(Value::Int(i64::from(bottom.is_one()) * if negative { -1 } else { 1 }))
}
