//! The program that libFuzzer drives.
#![no_main]

stile_fuzz::entry_points!(SIGNATURE);
