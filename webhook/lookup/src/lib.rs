//! Internal to Stile: finds the other objects that rules read.
